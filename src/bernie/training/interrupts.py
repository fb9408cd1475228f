"""Turns Ctrl-C and SIGTERM into a request, so that a run can stop between steps and save."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from bernie.errors import note


@contextmanager
def deferred_interrupts() -> Iterator[threading.Event]:
    requested = threading.Event()

    def handle(*_: object) -> None:
        # torchrun repeats a signal that the terminal has already sent.
        if requested.is_set() and "WORLD_SIZE" not in os.environ:
            raise KeyboardInterrupt
        requested.set()
        note("Stopping after this step. Interrupt again to stop without saving.")

    # Python delivers signals to the main thread only.
    in_main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if in_main else ()
    before = {number: signal.signal(number, handle) for number in numbers}
    try:
        yield requested
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
