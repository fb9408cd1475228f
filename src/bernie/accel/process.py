"""Settings of the whole process. Only the command line and training change them."""

import ctypes
import platform
import time
from collections.abc import Iterator
from contextlib import contextmanager

RETURN_STEPS, RETURN_SECONDS = 20, 10.0


def dismiss_helper_threads() -> None:
    """End this thread's OpenMP team. Beside a second team, small operations take twice as long."""
    if platform.libc_ver()[0] == "glibc":
        soft, loaded = 1, ctypes.CDLL(None)
        if hasattr(loaded, "omp_pause_resource_all"):
            loaded.omp_pause_resource_all(soft)


def keep_freed_pages(*, training: bool) -> None:
    """Stop glibc from returning freed tensors to the kernel, only to fault them in again."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold, mmap_max = -1, -3, -4
        libc = ctypes.CDLL(None)
        libc.mallopt(mmap_threshold, 2**25)  # the most that older versions take
        libc.mallopt(mmap_max, 0 if training else 65536)  # the second is its default
        libc.mallopt(trim_threshold, 2**31 - 1 if training else 2**28)


@contextmanager
def onednn_only_for(precision: str) -> Iterator[None]:
    """oneDNN keeps a kernel for each shape that it meets. Those lie scattered among freed tensors,
    so the heap keeps growing. In fp32, MKL does the matrix products and the rest is no faster."""
    from torch import backends

    was = backends.mkldnn.enabled
    backends.mkldnn.enabled = was and (precision != "fp32" or not backends.mkl.is_available())  # type: ignore[assignment]
    try:
        yield
    finally:
        backends.mkldnn.enabled = was


class PageReturner:
    """Steps of many shapes leave ever more holes in the heap. Now and then, their pages go back to
    the kernel; not often, since the next step has to fault in all that it uses."""

    def __init__(self) -> None:
        self.steps, self.since = 0, time.monotonic()

    def after_step(self) -> None:
        self.steps += 1
        if self.steps >= RETURN_STEPS and time.monotonic() - self.since >= RETURN_SECONDS:
            if platform.libc_ver()[0] == "glibc":
                ctypes.CDLL(None).malloc_trim(0)
            self.steps, self.since = 0, time.monotonic()
