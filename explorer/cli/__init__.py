"""The `graph-explorer` command. Heavy imports wait inside the commands, so `--help` is instant."""

from __future__ import annotations

import atexit
import io
import json
import re
import shlex
import sys
from pathlib import Path
from typing import Any

import click

from explorer.app.server.settings import ServerOptions
from explorer.cli.batch import batch
from explorer.cli.flags import flag_of, given, method_flags, take, with_flags
from explorer.cli.output import Output, check_out, file_named, progress_bar, with_output
from explorer.errors import ReadingQuestion, UserError, is_out_of_memory
from explorer.garbage import begin_loading, end_loading
from explorer.methods.registry import METHODS, method_named
from explorer.options import flags as as_flags
from explorer.phrases import printable
from explorer.progress import stage
from explorer.readers.options import TABLES, Limits, Narrowing, ReadOptions, split_options
from explorer.readers.streaming.options import Streaming, split_streaming
from explorer.samples import resolve_sample


class _ServeByDefault(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or args[0] not in (*self.commands, "-h", "--help", "--version"):
            args = ["serve", *args]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            extra = re.match(r"Got unexpected extra arguments? \((.*?)[ )]", error.message)
            if extra and file_named(extra[1]):
                raise UserError(
                    f"GRAPH is one name, and {extra[1]} is another. To read several files as one "
                    "log, give their folder, or a pattern in quotes, such as 'logs/*.csv'."
                ) from None
            raise


def _streaming_flags() -> list[click.Option]:
    return [flag_of(field) for field in Streaming.described()]


@click.group(cls=_ServeByDefault, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="graph-summary-explorer")
def commands() -> None:
    """See what is in a large graph.

    Without a command, `graph-explorer [GRAPH] [--port N] [--no-browser]` serves the app.
    GRAPH is a file, a folder, a pattern in quotes, or a sample such as sample:les-miserables.
    """


@with_flags([*map(flag_of, ServerOptions.described()), *_streaming_flags()])
@commands.command()
@click.argument("graph", required=False)
def serve(graph: str | None, **flags: Any) -> None:
    """Serve the app, opening on GRAPH if it is given."""
    options = ServerOptions.parse(take(flags, ServerOptions))
    from explorer.app.serve import serve

    serve(options, *resolve_sample(graph, given(flags)))


@with_flags(method_flags() + _streaming_flags())
@commands.command()
@click.argument("graph")
@click.option("--method", default="vog", metavar="NAME", help="See `graph-explorer methods`.")
@click.option("--chance", is_flag=True, help="Also score a copy that is rewired at random.")
@click.option("--reruns", default=0, metavar="N", help="See what comes back with N other seeds.")
@with_output
def summarize(graph: str, method: str, chance: bool, reruns: int, **flags: Any) -> None:
    """Summarize GRAPH, and print the scores and the top of the ranked list."""
    reading = take(flags, ReadOptions, Narrowing, Limits, Streaming)
    output = Output.of(flags, [graph, *map(reading.get, TABLES)])
    options = given(flags)
    method_named(method).options.parse(options)
    from explorer.methods.controls import run_with_controls
    from explorer.readers.load import read
    from explorer.views.exports.reproduction import Step, controls, instructions

    with progress_bar() as progress:
        loaded, report = read(graph, reading, stage(progress, 0, 0.15))
        summary = run_with_controls(
            loaded, method, options, chance, reruns, stage(progress, 0.15, 1)
        )
    for skipped in report.skipped:
        click.echo(printable(skipped.sentence()), err=True)
    for note in report.notes if report.log_options is not None else ():
        click.echo(printable(note), err=True)
    cases = {"like": file.name if (file := file_named(output.like)) else output.like}
    step = Step(method, summary.options | {"seed": summary.seed} | controls(summary) | cases, {})
    output.give(summary, command=instructions(graph, reading, [step]))


@with_flags(_streaming_flags())
@commands.command("open")
@click.argument("saved", type=Path, metavar="SUMMARY")
@click.argument("graph", required=False)
@with_output
def open_saved(saved: Path, graph: str | None, **flags: Any) -> None:
    """Open a SUMMARY that was saved as JSON, on its GRAPH. An exact one needs no GRAPH."""
    reading = take(flags, ReadOptions, Narrowing, Limits, Streaming)
    output = Output.of(flags, [saved, graph, *map(reading.get, TABLES)])
    from explorer.readers.load import read
    from explorer.store.saved_summaries import SavedSummary

    file = SavedSummary.read(saved, split_options(split_streaming(reading)[1])[2])
    loaded = read(graph or file.graph_to_open("Name that graph's file after it."), reading).graph
    summary = file.summary(loaded)
    output.give(summary, notebook=file.notebook(summary))


@commands.command(params=[flag_of(field) for field in Limits.described()])
@click.argument("saved", type=Path, metavar="SUMMARY")
@click.option(
    "--out",
    type=Path,
    required=True,
    metavar="FILE",
    help="A .csv, .xlsx, .parquet, .graphml, .gexf or .cx2 file.",
)
def rebuild(saved: Path, out: Path, **flags: Any) -> None:
    """Write the graph that an exact SUMMARY holds."""
    from explorer.store.saved_summaries import SavedSummary
    from explorer.views import exports

    check_out(out, [saved])
    graph = SavedSummary.read(saved, Limits.parse(given(flags))).graph()
    exports.write_graph(graph, out)
    click.echo(f"Wrote {out}")


@with_flags(_streaming_flags())
@commands.command()
@click.argument("graph")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def info(graph: str, as_json: bool, **flags: Any) -> None:
    """Say what was read from GRAPH."""
    from explorer.readers.load import read
    from explorer.readers.overview import overview

    with progress_bar() as progress:
        loaded, report = read(graph, given(flags), progress)
    facts = overview(loaded)
    if as_json:
        counts = {"nodes": loaded.node_count, "edges": loaded.edge_count}
        counts["rows"] = len(loaded.links if loaded.rows is None else loaded.rows)
        click.echo(json.dumps(report.model_dump() | counts | {"overview": facts.model_dump()}))
    else:
        click.echo("\n".join(map(printable, report.lines() + facts.lines())))


@commands.command()
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def methods(as_json: bool) -> None:
    """List the methods and their options."""
    if as_json:
        click.echo(json.dumps([method.described() for method in METHODS.values()], indent=2))
        return
    for question in dict.fromkeys(method.question for method in METHODS.values()):
        click.secho(question, bold=True)
        for method in (m for m in METHODS.values() if m.question == question):
            flags = " ".join(f"--{f.name.replace('_', '-')}" for f in method.options.described())
            text = f"{method.name:14} {method.purpose} Options: {flags}"
            click.echo(click.wrap_text(text, 100, "  ", " " * 17))


commands.add_command(batch)


def main() -> None:
    begin_loading()
    atexit.register(end_loading)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a pipe on Windows cannot carry every name
    try:
        commands.main(prog_name="graph-explorer", standalone_mode=False)
    except (UserError, click.ClickException) as error:
        message = error.format_message() if isinstance(error, click.ClickException) else error
        click.echo(f"Error: {message}", err=True)
        if isinstance(error, ReadingQuestion) and error.suggestion:
            click.echo(f"If that is right, add: {shlex.join(as_flags(error.suggestion))}", err=True)
        sys.exit(2)
    except click.Abort:
        sys.exit(130)
    except Exception as failure:
        if not is_out_of_memory(failure):
            raise
        advice = "Narrow the graph, as with --k-core, or try another method."
        click.echo(f"Error: Memory ran out. {advice}", err=True)
        sys.exit(2)
