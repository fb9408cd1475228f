"""The command line: options in, one API call, results out. Heavy imports wait for a command."""

import gc
import io
import os
import sys
from collections.abc import Callable

from cyclopts import App, Parameter

from bernie.accel.process import keep_freed_pages
from bernie.cli import comparing, inference, pretraining, serving, shipping, training
from bernie.cli.shared import TEXT_FLAGS
from bernie.errors import BernieError, needs_extra

app = App(
    name="bernie",
    help="BERT and ERNIE for Chinese and English: pre-train, fine-tune and predict.",
    default_parameter=Parameter(negative=()),
    help_format="plaintext",  # Markdown's parser would take a fifth of the time of --help
    result_action="return_value",
)
_COMMANDS: list[Callable[..., None]] = [
    pretraining.pretrain,
    pretraining.inspect,
    training.finetune,
    comparing.compare,
    inference.evaluate,
    inference.predict,
    inference.embed,
    inference.search,
    inference.fill_mask,
    inference.generate,
    inference.relations,
    shipping.compress,
    shipping.export,
    serving.serve,
]
for order, command in enumerate(_COMMANDS):
    app.command(command, sort_key=order)


def _attach_texts(arguments: list[str]) -> list[str]:
    """`--text -h` as `--text=-h`. The parser would see a flag of its own there, or in `--`."""
    attached: list[str] = []
    for argument in arguments:
        if (
            attached
            and attached[-1] in TEXT_FLAGS
            and argument in ("-h", "--help", "--version", "--")
        ):
            attached[-1] += f"={argument}"
        else:
            attached.append(argument)
    return attached


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")  # whatever the platform
    gc.set_threshold(50_000)  # at the default, importing and predicting are a fifth collection
    keep_freed_pages(training=False)
    try:
        with needs_extra(None):
            app(_attach_texts(sys.argv[1:] if arguments is None else arguments))
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except (BernieError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)
