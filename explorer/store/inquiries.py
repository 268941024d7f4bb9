"""What is stored beside a summary: its score by chance, its reruns, and the known cases."""

import json
import threading
from contextlib import suppress
from pathlib import Path

import numpy as np

from explorer.errors import UserError
from explorer.store.disk import remove
from explorer.store.user_store import UserStore
from explorer.summaries.base import Summary
from explorer.summaries.inquiry import Chance, Returns
from explorer.views.shapes import SummaryView


def save_cases(store: UserStore, summary_key: str, text: str) -> None:
    """They are kept as they were typed, for every summary of the same file."""
    dataset = store.dataset_of(summary_key)
    if not text.strip():
        remove(store.path("cases", dataset))
        return
    with store.storing("cases", dataset) as file:
        file.write(text.encode(errors="replace"))


class StoredInquiry:
    """Workers and other tabs write these files while the summary is on screen."""

    def __init__(self, store: UserStore, key: str) -> None:
        keys = {"chance": key, "reruns": key, "cases": store.dataset_of(key)}
        self._paths = {section: store.path(section, own) for section, own in keys.items()}
        self._seen: dict[str, tuple[int, int] | None] = dict.fromkeys(keys)
        self._lock = threading.Lock()

    def bring_into(self, view: SummaryView) -> None:
        with self._lock:
            for section, path in self._paths.items():
                if (stamp := _stamp(path)) != self._seen[section]:
                    view.summary = _with(view.summary, section, path)
                    self._seen[section] = stamp


def _stamp(path: Path) -> tuple[int, int] | None:
    with suppress(FileNotFoundError):
        status = path.stat()
        return status.st_ino, status.st_mtime_ns
    return None


def _with(summary: Summary, section: str, path: Path) -> Summary:
    text = ""
    with suppress(FileNotFoundError):
        text = path.read_text(encoding="utf-8", errors="replace")
    if section == "cases":
        try:
            return summary.like(text) if text else summary.without_cases()
        except UserError as error:  # they may all lie outside a narrowed graph
            return summary.without_cases(str(error))
    try:
        if section == "chance":
            return summary.with_chance(Chance(*json.loads(text)))
        runs, items, members = json.loads(text)
        return summary.with_returns(Returns(runs, np.array(items), np.array(members)))
    except (ValueError, TypeError):
        remove(path)  # so that it is worked out again
        return summary
