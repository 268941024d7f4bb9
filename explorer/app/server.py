"""Starting and stopping the server."""

from __future__ import annotations

import logging
import os
import signal
import socket
import threading
import webbrowser
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import platformdirs

from explorer.app.settings import DEFAULT_PORT, ServerOptions
from explorer.errors import UserError
from explorer.jobs.queue import JobQueue
from explorer.jobs.worker import compile_ahead
from explorer.readers.options import split_options

HOST = "127.0.0.1"


def serve(options: ServerOptions, graph: str | None, reading: Mapping[str, Any]) -> None:
    """Serve until Ctrl-C. `reading` holds the options for `graph`, and the limits."""
    limits = split_options(reading)[2].model_dump()
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        listener = stack.enter_context(_listen(options.port))
        # The workers load their libraries while this process loads its own.
        queue = JobQueue(options.workers, limits)
        stack.callback(queue.close)

        import waitress

        from explorer.app.page import create_app
        from explorer.app.site import Launch, Site
        from explorer.readers.load import read

        if graph is not None:
            read(graph, reading)  # a mistake belongs on the terminal, before anything is served
        launch = None if graph is None else Launch(Path(graph), dict(reading))
        app = create_app(Site(_data_folder(options), queue, limits, launch))
        threading.Thread(target=_prepare_pictures, daemon=True).start()
        if options.precompile:
            stack.callback(compile_ahead())

        address = f"http://{HOST}:{listener.getsockname()[1]}/"
        print(f"Graph summary explorer is at {address}\nPress Ctrl-C to stop.", flush=True)
        if options.browser:
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        largest = limits["max_file_mb"] * 1_000_000
        waitress.create_server(
            app.server,
            sockets=[listener],
            threads=16,
            max_request_body_size=largest,
            recv_bytes=1 << 20,
        ).run()


def _listen(port: int | None) -> socket.socket:
    if port is None:
        with suppress(OSError):
            return socket.create_server((HOST, DEFAULT_PORT))
    try:
        return socket.create_server((HOST, port or 0))
    except OSError as error:
        reason = os.strerror(error.errno or 0)
        raise UserError(f"Cannot listen on port {port}: {reason}. Choose another --port.") from None


def _data_folder(options: ServerOptions) -> Path:
    folder = Path(options.data_dir or platformdirs.user_data_dir("graph-summary-explorer", False))
    try:
        for path in (folder, folder / "visitors"):
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(f"Cannot store work in {folder}: {error.strerror}.") from None
    return folder.resolve()


def _prepare_pictures() -> None:
    """Load or compile the layout kernels while the browser starts."""
    import numpy as np

    from explorer.graph import graph_of_pairs
    from explorer.views.pictures.hairball import hairball_scene

    hairball_scene(graph_of_pairs(np.array([(0, 1), (1, 2)]), 3))
