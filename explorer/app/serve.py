"""Starting and stopping the server."""

from __future__ import annotations

import copy
import logging
import os
import signal
import socket
import sys
import tempfile
import threading
import time
import webbrowser
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import filelock
import platformdirs
import psutil

from explorer.app.server.settings import CLASSROOM_LIMITS, DEFAULT_PORT, LOOPBACK, ServerOptions
from explorer.app.turns import MOST_SLOW_REQUESTS, SlowTurns
from explorer.errors import UserError
from explorer.garbage import end_loading
from explorer.jobs.queue import JobQueue
from explorer.jobs.worker import JobLimits, compile_ahead
from explorer.readers.options import MEGABYTE, split_options
from explorer.readers.streaming.options import split_streaming
from explorer.store.disk import Quota, clear_scratch

if TYPE_CHECKING:
    from flask import Flask

    from explorer.app.context import Launch, ServerContext

EVERY_ADDRESS = ("0.0.0.0", "::")
CALLER = "GRAPH_EXPLORER_CALLER"
"""A process number. With this in its environment, the server stops when that process ends."""
CONNECTIONS = 500
OTHER_DESCRIPTORS = 100
CLICK_THREADS = 16
TURN_SECONDS = 0.0005
"""Beside a long export, a click waits this long for the interpreter after each of its hundreds of
calls to numpy or the disk. Python's own is ten times as long."""
FIRST_PICTURE_SECONDS = 2.0
"""What only a click needs waits so long, in order not to hold up the first picture."""


def serve(options: ServerOptions, graph: str | None, reading: Mapping[str, Any]) -> None:
    """Serve until Ctrl-C. `reading` holds the options for `graph`, and the limits."""
    options = options.settled()
    given = split_streaming(reading)[1]
    limits = split_options((CLASSROOM_LIMITS if options.classroom else {}) | given)[2].model_dump()
    _start_log(options.classroom)
    if options.classroom:
        # Before numpy loads. On busy cores, its threads spin while they wait for one another.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.setswitchinterval(TURN_SECONDS)
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        folder = stack.enter_context(_data_folder(options))
        listener = stack.enter_context(_listen(options.host, options.port))
        # The workers load their libraries while this process loads its own.
        seconds = options.job_minutes and 60 * options.job_minutes
        memory = options.job_memory_mb and options.job_memory_mb * MEGABYTE
        queue = JobQueue(options.workers, limits, JobLimits(seconds, memory), options.classroom)
        stack.callback(queue.close)

        from explorer.app.context import ServerContext
        from explorer.app.page import create_app
        from explorer.app.server.access import Credentials
        from explorer.store import migrations

        launch = None
        if graph is not None:  # a mistake belongs on the terminal, before anything is served
            launch = _launch(graph, {**reading, **limits}, options.classroom, stack)
        with _storing_in(folder):
            migrations.prepare(folder, options.classroom, limits)
        owner = None if options.classroom else migrations.OWNER
        port, names = listener.getsockname()[1], host_names(options)
        origin = options.public_url and options.public_url.removesuffix(options.prefix)
        credentials = Credentials.of(folder, port, frozenset(names), origin, owner)
        if options.inline:
            credentials = credentials.with_frame_token()
        quota = Quota(options.quota_mb * MEGABYTE, options.total_quota_mb * MEGABYTE)
        context = ServerContext(
            folder, credentials, queue, limits, quota, SlowTurns(options.classroom), launch
        )
        server = _web_server(create_app(context, options.prefix).server, context, listener, options)
        threading.Thread(target=_prepare_pictures, daemon=True).start()
        if options.precompile:
            stack.callback(compile_ahead())
        if caller := os.environ.pop(CALLER, None):
            threading.Thread(target=_stop_with, args=(int(caller),), daemon=True).start()

        name = f"[{names[0]}]" if ":" in names[0] else names[0]
        address = (options.public_url or f"http://{name}:{port}/") + "?token="
        token = credentials.frame_token or credentials.token
        print(f"Graph summary explorer is at {address}{token}", flush=True)
        print(f"Listening on {options.host}, port {port}. Press Ctrl-C to stop.", flush=True)
        if options.browser:
            opening = (address + credentials.ticket(),)
            threading.Thread(target=webbrowser.open, args=opening, daemon=True).start()
        server.run()


def _launch(graph: str, reading: dict[str, Any], classroom: bool, stack: ExitStack) -> Launch:
    """A log is read here, once. Visitors and jobs get only a file of what was kept of it.

    Of another large file only the first rows are checked: a worker reads it, and not the server.
    """
    from explorer.app.context import Launch
    from explorer.readers.load import is_log, read, save_log
    from explorer.readers.preview import preview
    from explorer.store.user_store import LARGE_FILE, key_of_file, safe_name

    if not is_log(graph, split_streaming(reading)[0]):
        is_large = Path(graph).is_file() and Path(graph).stat().st_size > LARGE_FILE
        (preview if is_large else read)(graph, reading)
        return Launch(Path(graph), reading)
    print(f"Reading {graph} …", file=sys.stderr, flush=True)
    path = Path(stack.enter_context(tempfile.TemporaryDirectory()), safe_name(Path(graph).name))
    reading, fetch = save_log(graph, reading, path)
    return Launch(path, reading, None if classroom else fetch, key_of_file(path))


def host_names(options: ServerOptions) -> list[str]:
    """The names to answer to. The first is the one to print."""
    given = [options.public_url or "", *(options.allowed_hosts or "").replace(",", " ").split()]
    try:
        names = [urlsplit(name if "//" in name else f"//{name}").hostname for name in given]
    except ValueError:
        raise UserError("--allowed-hosts takes names or addresses, with commas.") from None
    own = socket.gethostname() if options.host in EVERY_ADDRESS else options.host
    return [*filter(None, names), own.lower(), *LOOPBACK]


def _web_server(
    app: Flask, context: ServerContext, listener: socket.socket, options: ServerOptions
) -> Any:
    import waitress
    from waitress.channel import HTTPChannel
    from waitress.parser import HTTPRequestParser

    from explorer.app.server.access import PASS_HEADER

    class Parser(HTTPRequestParser):
        """Waitress spools a whole body to disk before the app sees it, so refuse by the head."""

        adj: Any

        def parse_header(self, header_plus: bytes) -> None:
            super().parse_header(header_plus)
            given = self.headers.get(PASS_HEADER.upper().replace("-", "_"), "")
            if self.command == "PUT" and context.credentials.visitor_of_pass(given):
                self.adj = copy.copy(self.adj)
                self.adj.max_request_body_size = context.largest_upload + 1

    class Channel(HTTPChannel):
        parser_class = Parser

    server = waitress.create_server(
        app,
        sockets=[listener],
        # Slow requests and the polls of running jobs can never take the threads of clicks.
        threads=CLICK_THREADS + MOST_SLOW_REQUESTS + 2 * options.workers,
        connection_limit=connection_limit(),
        asyncore_use_poll=True,
        max_request_body_size=app.config["MAX_CONTENT_LENGTH"],
        recv_bytes=1 << 20,
        url_prefix=options.prefix.rstrip("/"),
        url_scheme=urlsplit(options.public_url or "http:").scheme,
        log_socket_errors=False,
    )
    server.channel_class = Channel
    return server


def connection_limit() -> int:
    """A connection may take three descriptors, and macOS grants 256 unless it is asked for more."""
    try:
        import resource
    except ImportError:  # Windows
        return CONNECTIONS
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 3 * CONNECTIONS + OTHER_DESCRIPTORS
    if 0 <= soft < wanted:
        soft = min(wanted, hard) if hard >= 0 else wanted
        resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))
    return CONNECTIONS if soft < 0 else min(CONNECTIONS, max((soft - OTHER_DESCRIPTORS) // 3, 10))


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    if port is None:
        with suppress(OSError):
            return socket.create_server((host, DEFAULT_PORT), family=family)
    try:
        return socket.create_server((host, port or 0), family=family)
    except OSError as error:
        reason = (error.strerror or "").partition(" (while")[0]
        place, flag = (f"port {port} of {host}", "--port") if port else (host, "--host")
        raise UserError(f"Cannot listen on {place}: {reason}. Choose another {flag}.") from None


@contextmanager
def _storing_in(folder: Path) -> Iterator[None]:
    try:
        yield
    except filelock.Timeout:
        raise UserError(
            f"Another explorer is running on the work in {folder}, and two would lose edits. "
            "Use that one's page, stop it, or choose another --data-dir."
        ) from None
    except OSError as error:
        raise UserError(f"Cannot store work in {folder}: {error.strerror}.") from None


@contextmanager
def _data_folder(options: ServerOptions) -> Iterator[Path]:
    """This server's alone. The system frees the lock even if the server is killed."""
    folder = Path(options.data_dir or platformdirs.user_data_dir("graph-summary-explorer", False))
    with _storing_in(folder):
        for path in (folder, folder / "visitors"):
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / "visitors").chmod(0o700)
        lock = filelock.FileLock(folder / "lock", mode=0o600).acquire(blocking=False)
    with lock:
        for store in (folder / "visitors").iterdir():
            clear_scratch(store)
        yield folder.resolve()


def _start_log(every_request: bool) -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("explorer").setLevel(logging.INFO if every_request else logging.WARNING)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)


def _stop_with(caller: int) -> None:
    """Not by a pipe: on Windows, a thread that waits on standard input can hang child processes."""
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(caller)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.3)
    signal.raise_signal(signal.SIGTERM)


def _prepare_pictures() -> None:
    """Load or compile what the first picture and clicks need, while the browser starts."""
    from explorer import load
    from explorer.summaries.items import Items, Kind
    from explorer.summaries.totals import totals_by_members
    from explorer.views.drawing.hairball import hairball_scene
    from explorer.views.html import compile_templates

    graph = load("sample:karate")
    items = Items.from_parts([(Kind.CLIQUE, [[0, 1]])])
    hairball_scene(graph)
    if graph.rows is not None:
        totals_by_members(graph.rows, items, graph.node_count, False)
    end_loading()
    time.sleep(FIRST_PICTURE_SECONDS)
    compile_templates("item", "parts", "row_parts", "node", "findings", "scores")
