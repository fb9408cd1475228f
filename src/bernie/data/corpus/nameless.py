"""Temporary files without a name, which torchrun's processes on one host share."""

import os
import socket
import struct
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

_BIND_TO_LISTEN_SECONDS = 0.1


@contextmanager
def nameless_files(
    folder: Path, count: int, key: str, write: Callable[[list[BinaryIO]], None]
) -> Iterator[list[BinaryIO]]:
    """The first process to ask for `key` writes them. The others wait, and get the same files.

    They meet at a Linux abstract socket, which also ends with its process. On other systems, or
    if the first process fails, each writes its own files.
    """
    with ExitStack() as stack:
        listener, received = None, []
        if sys.platform == "linux" and int(os.environ.get("LOCAL_WORLD_SIZE", "1")) > 1:
            address = f"\0bernie-{os.getuid()}-{os.environ.get('MASTER_PORT')}-{key}"
            meeting = stack.enter_context(socket.socket(socket.AF_UNIX))
            try:
                meeting.bind(address)
                meeting.listen()
                listener = meeting
            except OSError:  # another process was first
                received = _receive(meeting, address, count)
        files: list[BinaryIO] = [stack.enter_context(os.fdopen(fd, "rb")) for fd in received]
        if not files:
            files = [stack.enter_context(tempfile.TemporaryFile(dir=folder)) for _ in range(count)]
            write(files)
        if listener:
            offer = listener.dup(), [os.dup(file.fileno()) for file in files]
            threading.Thread(target=_hand_out, args=offer, daemon=True).start()
        yield files


def _hand_out(listener: socket.socket, descriptors: list[int]) -> None:
    while True:
        with listener.accept()[0] as peer, suppress(OSError):  # the peer may have gone
            if _is_same_user(peer):
                socket.send_fds(peer, [b"."], descriptors)


def _receive(meeting: socket.socket, address: str, count: int) -> list[int]:
    time.sleep(_BIND_TO_LISTEN_SECONDS)
    with suppress(OSError):
        meeting.connect(address)
        if _is_same_user(meeting):
            return socket.recv_fds(meeting, 1, count)[1]
    return []


def _is_same_user(peer: socket.socket) -> bool:
    """An abstract socket has no permissions: anyone on the host can reach it."""
    credentials = peer.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, struct.calcsize("iII"))
    return struct.unpack("iII", credentials)[1] == os.getuid()
