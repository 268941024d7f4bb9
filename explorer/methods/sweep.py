"""The runs that compare the main methods on one graph."""

from __future__ import annotations

from typing import Any

from explorer.methods.registry import METHODS
from explorer.methods.spec import Question

MAIN_QUESTIONS = (Question.STRUCTURES, Question.READABLE, Question.GROUPS)
GROUP_COUNTS = (5, 10, 20, 50, 100)
SIZE_RATIOS = (0.1, 0.2, 0.35, 0.5)


def main_runs(node_count: int) -> list[tuple[str, dict[str, Any]]]:
    """Each main method at its defaults or, if it takes a size, at several."""
    runs = []
    for name, method in METHODS.items():
        if method.question in MAIN_QUESTIONS:
            sweep: list[dict[str, Any]] = [{}]
            if "k" in method.options.model_fields:
                sweep = [{"k": k} for k in GROUP_COUNTS if k < node_count]
            elif "size_ratio" in method.options.model_fields:
                sweep = [{"size_ratio": ratio} for ratio in SIZE_RATIOS]
            runs += [(name, options) for options in sweep]
    return runs
