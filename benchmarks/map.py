"""The map: beside graph-tool, and a step down in Chromium.

The arguments choose between `peers` and `page`; without any, both.
"""

from __future__ import annotations

import sys
import tempfile
from statistics import median

from benchmarks import methods
from benchmarks.outside import graph_file, table_head, table_row
from benchmarks.page import wait
from tests.app.driver import Server, User, chromium

DRAWN = "String(get(ids.DRAWN).window) === String(get(ids.PLACE)) && !canvases.main.batching()"


def page() -> None:
    """From five regions down to their nodes, each step to a place that was not drawn before."""
    times, elements = [], []
    with chromium() as browser, tempfile.TemporaryDirectory() as folder, Server(folder) as server:
        user = User(browser.new_context(viewport={"width": 1366, "height": 768}), server.address)
        user.open_files(graph_file("enron"))
        user.method("map")
        for region in user.glyphs(".group.centre")[:10:2]:
            group = region
            while group:
                action = f"canvases.main.emit({{type: 'dbltap', position: {group['place']}}})"
                times.append(wait(user, action, DRAWN))
                elements.append(len(user.glyphs("*")))
                middle, reach = complex(*group["place"].values()), group["size"] / 2
                parts = user.glyphs(".group.centre")
                inside = (g for g in parts if abs(complex(*g["place"].values()) - middle) < reach)
                group = next(inside, None)
            user.click(".trail button")
    table_head("On enron's map", "Median", "Most")
    table_row("A step down", f"{median(times):,.0f} ms", f"{max(times):,.0f} ms")
    table_row("Elements on the canvas", f"{median(elements):,.0f}", f"{max(elements):,}")


PARTS = {"peers": lambda: methods.main(["map"]), "page": page}

if __name__ == "__main__":
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()
