"""Flags from the option models, and their values back."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import click

from explorer.methods.registry import METHODS
from explorer.options import OptionField, Options
from explorer.readers.options import Limits, Narrowing, ReadOptions

INPUT_FIELDS = [field for model in (ReadOptions, Narrowing, Limits) for field in model.described()]
REPEATED = ("rows_where",)


def flag_of(field: OptionField, remark: str = "") -> click.Option:
    """Flags default to None and stay text: the option models hold the defaults and the checks."""
    flag = field.name.replace("_", "-")
    if field.default is not None and field.default is not False and not remark:
        remark = f"[default: {field.default}]"
    help_ = f"{field.help} {remark}"
    if field.type is bool:
        return click.Option([f"--{flag}/--no-{flag}"], default=None, help=help_)
    metavar = "|".join(field.choices) or {int: "N", float: "X"}.get(field.type, "TEXT")
    if field.name in REPEATED:
        return click.Option(
            [f"--{flag}"], metavar=metavar, help=f"{help_}May be repeated.", multiple=True
        )
    return click.Option([f"--{flag}"], metavar=metavar, help=help_)


def method_flags() -> list[click.Option]:
    users: dict[str, list[tuple[str, OptionField]]] = {}
    for method in METHODS.values():
        for field in method.options.described():
            users.setdefault(field.name, []).append((method.name, field))
    flags = []
    for uses in users.values():
        names = "all methods" if len(uses) == len(METHODS) else ", ".join(n for n, _ in uses)
        choices = tuple(dict.fromkeys(choice for _, field in uses for choice in field.choices))
        flags.append(flag_of(uses[0][1]._replace(choices=choices), f"[{names}]"))
    return flags


def with_flags(flags: list[click.Option]) -> Callable[[click.Command], click.Command]:
    def add(command: click.Command) -> click.Command:
        command.params += flags + [flag_of(field) for field in INPUT_FIELDS]
        return command

    return add


def take(flags: dict[str, Any], *models: type[Options]) -> dict[str, Any]:
    """Remove these models' flags, and return the ones that were given."""
    taken = {name: flags.pop(name) for model in models for name in model.model_fields}
    return given(taken)


def given(flags: Mapping[str, Any]) -> dict[str, Any]:
    joined = {name: " and ".join(flags[name]) or None for name in REPEATED if name in flags}
    return {name: value for name, value in {**flags, **joined}.items() if value is not None}
