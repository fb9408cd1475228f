"""The `serve` command."""

import os
from dataclasses import replace
from typing import Annotated

from cyclopts import Group, Parameter

from bernie.cli.shared import RUNNING, Running
from bernie.errors import needs_extra
from bernie.serve.options import ServeOptions

Serving = Annotated[ServeOptions, Parameter(name="*", group=Group("Serving", sort_key=1))]
SERVING = ServeOptions()


def serve(model: str, /, *, serving: Serving = SERVING, running: Running = RUNNING) -> None:
    """Serve a model over HTTP, with a page to try it on.

    Parameters
    ----------
    model
        A folder, an alias or a Hugging Face name.
    """
    if serving.api_key is None:
        serving = replace(serving, api_key=os.environ.get("BERNIE_API_KEY"))
    with needs_extra("serve"):
        from bernie.serve import server
    server.serve(model, serving, running)
