"""The command line: options in, one API call, results out. Heavy imports wait for a command."""

import io
import os
import sys
from collections.abc import Callable

from cyclopts import App, Parameter

from bernie.cli import inference, pretraining, serving, shipping, training
from bernie.errors import BernieError, needs_extra

app = App(
    name="bernie",
    help="BERT and ERNIE for Chinese and English: pre-train, fine-tune and predict.",
    default_parameter=Parameter(negative=()),
    result_action="return_value",
)
_COMMANDS: list[Callable[..., None]] = [
    pretraining.pretrain,
    pretraining.inspect,
    training.finetune,
    inference.evaluate,
    inference.predict,
    inference.embed,
    inference.fill_mask,
    inference.generate,
    inference.relations,
    shipping.compress,
    shipping.export,
    serving.serve,
]
for order, command in enumerate(_COMMANDS):
    app.command(command, sort_key=order)


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")  # whatever the platform
    try:
        with needs_extra(None):
            app(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except (BernieError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)
