"""What a command shows while it works, and what becomes of its summary."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from explorer.cli.flags import flag_of, take
from explorer.errors import UserError
from explorer.options import option
from explorer.phrases import printable
from explorer.progress import Progress, silent
from explorer.views.figure_options import FigureOptions

if TYPE_CHECKING:
    from explorer.summaries.base import Summary


@contextmanager
def progress_bar() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield silent
        return
    from tqdm import tqdm

    from explorer.compiled import announcing_compilation

    shape = "{percentage:3.0f}% |{bar:24}| {elapsed} {desc}"
    with tqdm(total=1.0, bar_format=shape, leave=False, miniters=0) as bar:

        def show(done: float, step: str) -> None:
            bar.n = done
            bar.set_description_str(step, refresh=step != bar.desc)
            bar.update(0)

        with announcing_compilation(show) as progress:
            yield progress


def with_output(function: Callable[..., None]) -> Callable[..., None]:
    out = "Write a file, in the format that its ending names: see docs/exports.md."
    rank = "One item: print its evidence, or write its members or rows."
    for field in reversed(FigureOptions.described()):
        flag = flag_of(field)
        function = click.option(*flag.opts, metavar=flag.metavar, help=flag.help)(function)
    like = "Known cases: ids with commas between them, a file of ids, or a condition such as a=b."
    order = "The order of the printed list, which then has only the findings that pass."
    orders = click.Choice(["rank", "surprise", "out-of-place", "like-these"])
    connect = "Say how two nodes are connected."
    function = click.option("--connect", nargs=2, metavar="A B", help=connect)(function)
    function = click.option("--like", metavar="CASES", help=like)(function)
    function = click.option("--order", type=orders, help=order)(function)
    function = click.option("--rank", type=int, metavar="N", help=rank)(function)
    return click.option("--out", type=Path, metavar="FILE", help=out)(function)


def check_out(out: Path, inputs: list[Any]) -> None:
    """Before the work, not after it."""
    from explorer.views import exports

    exports.ending_of(out)
    if any(Path(path).resolve() == out.resolve() for path in filter(None, inputs)):
        raise UserError(f"{out} is the input. Choose another name for --out.")
    for log in filter(None, inputs) if out.suffix in (".csv", ".parquet", ".xlsx") else ():
        whole = Path(log).resolve()
        if whole in out.resolve().parents or out.resolve().match(str(whole)):
            raise UserError(f"{out} would become part of {log}. Choose another place for --out.")


def file_named(text: str | None) -> Path | None:
    """The file of this name, if there is one. A list of ids may be too long to be a name."""
    return Path(text) if text and os.path.isfile(text) else None  # noqa: PTH113


class Output(NamedTuple):
    """What is to become of a summary."""

    out: Path | None
    rank: int | None
    figure: FigureOptions
    like: str | None
    order: str
    connect: tuple[str, str] | None

    @classmethod
    def of(cls, flags: dict[str, Any], inputs: list[Any]) -> Output:
        figure = FigureOptions.parse(take(flags, FigureOptions))
        like = flags.pop("like")
        order = flags.pop("order") or ("rank" if like is None else "like-these")
        if order == "like-these" and like is None:
            raise UserError(f"Name the known cases, with {option('like')}.")
        if out := flags.pop("out"):
            check_out(out, [*inputs, file_named(like)])
        order = order.replace("-", "_")
        return cls(out, flags.pop("rank"), figure, like, order, flags.pop("connect"))

    def _with_cases(self, summary: Summary) -> Summary:
        if self.like is None:
            return summary
        try:
            text = (
                file.read_text(encoding="utf-8-sig")
                if (file := file_named(self.like))
                else self.like
            )
        except (OSError, UnicodeError):
            raise UserError(f"Cannot read {self.like} as a list of ids in UTF-8 text.") from None
        summary = summary.like(text)
        if summary.inquiry.remark:
            click.echo(printable(summary.inquiry.remark), err=True)
        return summary

    def give(self, summary: Summary, **more: Any) -> None:
        from explorer.graph.lookup import node_named
        from explorer.views import exports
        from explorer.views.reports.text import connection_text, item_text, summary_text

        summary = self._with_cases(summary)
        if self.order not in ["rank", *(column.key for column in summary.orders())]:
            raise UserError(f"This summary has no order '{self.order.replace('_', '-')}'.")
        between = self.connect and tuple(node_named(summary.graph, name) for name in self.connect)
        subject = exports.Subject.of(summary, self.rank, self.figure, between=between, **more)
        if self.out:
            exports.write(subject, self.out)
            click.echo(f"Wrote {self.out}")
        elif subject.between:
            click.echo(connection_text(subject.view, *subject.between))
        elif subject.item is not None:
            click.echo(item_text(subject.view, subject.item))
        else:
            click.echo(summary_text(summary, order=self.order))
