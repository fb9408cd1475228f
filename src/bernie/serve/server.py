"""Listen, load the model, and serve until told to stop."""

import errno
import gc
import os
import signal
import socket
from concurrent.futures import Executor, ThreadPoolExecutor

import uvicorn

from bernie.backends.openvino import warm_up
from bernie.data.records import Record
from bernie.errors import BernieError, note
from bernie.options import RunOptions
from bernie.predictor import Predictor, load, predict_records
from bernie.serve.access import is_loopback
from bernie.serve.app import create_app
from bernie.serve.options import PATIENCE, ServeOptions


def serve(model: str, options: ServeOptions, running: RunOptions) -> None:
    with listen(options) as listener:  # first, since a model may take minutes to download
        loaded = load(model, **vars(running))
        server = create_server(loaded, _warm_thread(loaded), options, listener)
        # uvicorn raises the signal again once it has drained, and this makes that a clean exit.
        signal.signal(signal.SIGTERM, lambda *_: setattr(server, "should_exit", True))
        host, port = listener.getsockname()[:2]
        if not is_loopback(host) and not options.api_key:
            note("Anyone who can reach this port can use the model. Consider --api-key.")
        note(f"Serving {model} on http://{f'[{host}]' if ':' in host else host}:{port}")
        gc.freeze()  # so that no collection stalls requests to walk the libraries' objects
        server.run([listener])


def _warm_thread(model: Predictor) -> Executor:
    thread = ThreadPoolExecutor(1, "model")
    if model.spec.runtime == "torch":
        from bernie.backends.torch import leave_cores_to

        leave_cores_to(thread)
    warm_up(model.backend)
    if task := model.spec.task:
        record = Record("a", pair="a" if task.fields().pair else None)
        thread.submit(list, predict_records(model.task, model.backend, [record])).result()
    return thread


def listen(options: ServeOptions) -> socket.socket:
    host, port = options.host, options.port
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise BernieError(f"Port {port} is in use. Choose another with --port.") from None
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "Unknown host"
        raise BernieError(
            f"Cannot listen on {host}, port {port}: {reason}. Check --host and --port."
        ) from None
    # Connections inherit both. Without the first, a body waits for its header's acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if hasattr(socket, "TCP_USER_TIMEOUT"):  # drops a client that has stopped reading
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, PATIENCE * 1000)
    return listener


def create_server(
    model: Predictor, thread: Executor, options: ServeOptions, listener: socket.socket
) -> uvicorn.Server:
    config = uvicorn.Config(
        create_app(model, thread, options, local=is_loopback(listener.getsockname()[0])),
        ws="none",
        lifespan="off",
        log_level="warning",
        access_log=False,  # a query string may hold a user's text
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=75,  # longer than clients and proxies keep an idle connection
    )
    return uvicorn.Server(config)
