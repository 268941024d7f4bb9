"""The command `batch`."""

from __future__ import annotations

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from explorer.batches.options import BatchOptions
from explorer.cli.flags import flag_of, given, method_flags, with_flags
from explorer.cli.output import progress_bar
from explorer.phrases import printable
from explorer.progress import Progress
from explorer.readers.streaming.options import Streaming
from explorer.views.figure_options import FigureOptions

SOME_FAILED = 1
_LISTS = {"methods": "--method", "seeds": "--seed", "write": None}
"""The flags that may be repeated, with the names that `summarize` has for them."""


def _own_flags() -> Iterator[click.Option]:
    for field in (f for m in (BatchOptions, FigureOptions, Streaming) for f in m.described()):
        if field.name == "scheduler":
            continue  # here it runs whole summaries
        flag = flag_of(field)
        if field.name in _LISTS:
            names = [*flag.opts, *filter(None, [_LISTS[field.name]])]
            flag = click.Option(names, metavar="A,B", help=flag.help, multiple=True)
        yield flag


@contextmanager
def _progress() -> Iterator[Progress]:
    """A bar on a terminal. A log gets a line for each step."""
    last = ""
    with progress_bar() as bar:

        def show(done: float, step: str) -> None:
            nonlocal last
            bar(done, printable(step))
            if step != last and not sys.stderr.isatty():
                click.echo(printable(step), err=True)
            last = step

        yield show


@with_flags([*_own_flags(), *(flag for flag in method_flags() if flag.name != "seed")])
@click.command()
@click.argument("graphs", nargs=-1, required=True, metavar="GRAPH...")
@click.option("--out", type=Path, required=True, metavar="FOLDER", help="Where the results go.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
def batch(graphs: tuple[str, ...], out: Path, scheduler: str | None, **flags: Any) -> None:
    """Summarize many files, periods, methods or seeds, with one index page.

    Run it again to go on: finished work is skipped. If anything failed, the exit status is 1.
    """
    from explorer.batches.run import run_batch

    options = given(flags | {name: ",".join(flags[name]) or None for name in _LISTS})
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with _progress() as progress:
            done = run_batch(graphs, out, options, scheduler, progress)
    except KeyboardInterrupt:
        click.echo("\nStopped. What is finished is kept: the same command goes on.", err=True)
        raise
    finally:
        signal.signal(signal.SIGTERM, before)
    for what, cause in done.causes():
        click.echo(printable(f"Failed: {what}: {cause}"), err=True)
    click.echo(printable(f"Wrote {done.index}: {done.tally()}."))
    if done.failures:
        sys.exit(SOME_FAILED)
