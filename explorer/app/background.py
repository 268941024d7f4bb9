"""`explorer.show`: the app, started from Python on a graph that is in memory."""

from __future__ import annotations

import atexit
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from html import escape
from pathlib import Path
from typing import Any

from explorer.app.serve import CALLER
from explorer.app.server.settings import ServerOptions
from explorer.errors import UserError
from explorer.options import flags, option
from explorer.readers.load import read
from explorer.readers.streaming.listing import names_many
from explorer.store.graph_files import write_tables

FRAME_WIDTH = 1100
_SERVERS: dict[str | None, subprocess.Popen[str]] = {}
"""Those that this process started, by their data folders."""


def serve_in_background(source: Any, options: Mapping[str, Any]) -> str:
    """A notebook or prompt goes on at once. A script waits for Ctrl-C, or the page would die."""
    parsed = ServerOptions.parse(options)
    given = parsed.model_dump(exclude_unset=True)
    if parsed.settled().inline and "ipykernel" not in sys.modules:
        raise UserError(f"{option('inline').capitalize()} works only in a Jupyter notebook.")
    arguments = [sys.executable, "-m", "explorer", "serve", *flags(given)]
    if names_many(source):
        arguments.append(str(Path(source).absolute()))
    elif source is not None:
        folder = tempfile.TemporaryDirectory()
        atexit.register(folder.cleanup)
        path, reading = write_tables(read(source, {}).graph, Path(folder.name))
        arguments += [str(path), *flags(reading)]
    _stop_earlier(given.get("data_dir"))
    server = subprocess.Popen(
        arguments,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        env=os.environ | {CALLER: str(os.getpid())},
        text=True,
        start_new_session=True,  # so that interrupting a notebook cell does not stop it
    )
    atexit.register(server.terminate)
    _SERVERS[given.get("data_dir")] = server
    assert server.stdout is not None
    address = re.search(r"http\S+", server.stdout.readline())
    if address is None:
        raise UserError("The app did not start. Its own message says why.")
    print(f"Graph summary explorer is at {address[0]}", flush=True)
    if parsed.inline:
        _show_in_cell(address[0])
    if not hasattr(sys, "ps1") and not sys.flags.interactive and "ipykernel" not in sys.modules:
        with suppress(KeyboardInterrupt):
            server.wait()
    return address[0]


def _show_in_cell(address: str) -> None:
    from IPython.display import display

    frame = (
        f'<iframe src="{escape(address)}" title="Graph summary explorer" allow="clipboard-write" '
        f'style="width: 100%; min-width: {FRAME_WIDTH}px; height: 720px; border: 0"></iframe>'
    )
    display({"text/html": frame, "text/plain": "Graph summary explorer"}, raw=True)


def _stop_earlier(data_dir: str | None) -> None:
    """A data folder has one server. The next takes its port, so open pages go on working."""
    if earlier := _SERVERS.pop(data_dir, None):
        earlier.terminate()
        earlier.communicate()
