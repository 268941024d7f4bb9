"""A batch's options, sorted out and checked before any work begins."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from explorer.batches.options import BatchOptions, Length
from explorer.batches.results import Result
from explorer.batches.tasks import Summarizing
from explorer.errors import UserError
from explorer.methods.controls import check_request
from explorer.methods.registry import METHODS, method_named
from explorer.options import Options, option
from explorer.phrases import quoted
from explorer.readers.options import Limits, Narrowing, ReadOptions, split_options
from explorer.readers.streaming.options import Streaming, split_streaming
from explorer.views.exports import WRITERS
from explorer.views.figure_options import FigureOptions

SINGULARS = {"method": "methods", "seed": "seeds"}
"""As `summarize` calls them."""


@dataclass(frozen=True)
class Request:
    options: BatchOptions
    reading: dict[str, Any]
    """With the narrowing and the limits."""
    figure: FigureOptions
    methods: dict[str, dict[str, Any]]
    """The options of each, without the seed."""
    seeds: list[int]
    length: Length | None
    endings: list[str]

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Request:
        rest = {SINGULARS.get(name, name): v for name, v in values.items() if v is not None}

        def take(*models: type[Options]) -> dict[str, Any]:
            names = [name for model in models for name in model.model_fields]
            return {name: rest.pop(name) for name in names if name in rest}

        options = BatchOptions.parse(take(BatchOptions))
        figure = FigureOptions.parse(take(FigureOptions))
        reading = take(ReadOptions, Narrowing, Limits, Streaming)
        split_options(split_streaming(reading)[1])
        seeds = options.seed_list()
        methods = {name: _own(name, rest) for name in options.listed("methods")}
        for name in rest.keys() - {name for own in methods.values() for name in own}:
            if not any(name in method.options.model_fields for method in METHODS.values()):
                raise UserError(f"There is no option {name!r} here.")
            raise UserError(f"{option(name).capitalize()} is not one of {' or '.join(methods)}.")
        for name, own in methods.items():
            method_named(name).options.parse(own | {"seed": max(seeds)})
            check_request(name, options.chance, options.reruns)
        length = None if options.every is None else Length.parse(options.every)
        return cls(options, reading, figure, methods, seeds, length, _endings(options))

    def summarizing(self, result: Result, narrowing: Narrowing, seed: int) -> Summarizing:
        method = result.method or ""
        span = {"since": result.period.since, "until": result.period.until} if result.period else {}
        return Summarizing(
            method,
            METHODS[method].revision,
            METHODS[method].options.parse(self.methods[method] | {"seed": seed}).model_dump(),
            narrowing.model_copy(update=span),
            self.options.chance,
            self.options.reruns,
            self.options.rank,
            self.figure,
            self.endings,
            result.source,
            self.reading | span,
        )


def _own(method: str, options: Mapping[str, Any]) -> dict[str, Any]:
    fields = method_named(method).options.model_fields
    return {name: value for name, value in options.items() if name in fields}


def _endings(options: BatchOptions) -> list[str]:
    endings = list(dict.fromkeys(word.lower().lstrip(".") for word in options.listed("write")))
    for ending in endings:
        if ending not in WRITERS or ending.startswith("suggestions."):
            known = ", ".join(ending for ending in WRITERS if "." not in ending)
            raise UserError(
                f"A batch cannot write {quoted(ending)}. Give {option('write')} some of: {known}, "
                "or a longer ending such as members.csv."
            )
        if ending.startswith(("rows.", "selection.")) and options.rank is None:
            raise UserError(f"Say which item {ending} is to hold, with {option('rank')}.")
    return endings
