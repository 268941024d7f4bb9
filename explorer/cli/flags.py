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
    users: dict[str, dict[str, OptionField]] = {}
    for method in METHODS.values():
        for field in method.options.described():
            users.setdefault(field.name, {})[method.name] = field
    return list(map(_shared_flag, users.values()))


def _shared_flag(uses: dict[str, OptionField]) -> click.Option:
    """One name may mean different things to different methods, and the help gives each meaning."""
    fields = list(uses.values())
    if len(uses) == len(METHODS):
        return flag_of(fields[0], "[all methods]")
    meanings: dict[str, list[str]] = {}
    for method, field in uses.items():
        meanings.setdefault(field.help, []).append(method)
    help_ = " ".join(f"{text} [{', '.join(methods)}]" for text, methods in meanings.items())
    is_free = not all(field.choices for field in fields)
    choices = () if is_free else tuple(dict.fromkeys(c for field in fields for c in field.choices))
    return flag_of(fields[0]._replace(help=help_, default=None, choices=choices))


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
