"""What a user of the page waits for, in Chromium. GRAPH is a benchmark graph's name, or a file."""

from __future__ import annotations

import json
import os
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median
from time import perf_counter
from unittest.mock import patch

import click
import psutil
from playwright.sync_api import Browser

from benchmarks.outside import graph_file, table_head, table_row
from tests.app import driver
from tests.app.driver import PAINTED, Server, User, chromium, run_script, wait_for

Times = dict[str, list[float]]
LONGEST_JOB_MS = 3_600_000


def wait(user: User, action: str, condition: str, longest: int = 30_000) -> float:
    """By the page's own clock, until the frame after the one that shows the answer."""
    milliseconds = run_script(
        user.page,
        f"""const start = performance.now();
        {action};
        do {{
            await frame();
            if (performance.now() > start + {longest}) throw new Error({json.dumps(condition)});
        }} while (!({condition}));
        await frame();
        return performance.now() - start;""",
    )
    user.settle()
    return milliseconds


def select(user: User, selection: str, action: str) -> float:
    """Until its evidence is there and, if the picture lacked it, its glyph."""
    user.value("window.before = byId('evidence').textContent")
    shown = f"get(ids.SELECTION) === '{selection}' && byId('evidence').textContent !== before"
    if selection.startswith("item"):
        shown += f" && {PAINTED} && canvases.main.$id('{selection}').length"
    return wait(user, action, shown)


def clicks(user: User) -> Times:
    times: Times = defaultdict(list)
    for item in range(1, 10):
        tap = f"canvases.main.$id('item-{item}').emit('tap')"
        times["Select an item"].append(select(user, f"item-{item}", tap))
        if user.value("byId('rows-forth') !== null"):
            for title, button in (("Next rows", "rows-forth"), ("Sort rows", "rows-sort-2")):
                action = f"const old = byId('{button}'); old.click()"
                times[title].append(wait(user, action, "!old.isConnected"))
        opened = f"canvases.main.$id('item-{item}').hasClass('opened')"
        times["Open a glyph"].append(wait(user, "byId('open-glyph').click()", opened))
        user.click("#open-glyph")
        member = "document.querySelector('#members [data-select]')"
        node = user.value(f"{member}.dataset.select")
        times["Select a node"].append(select(user, node, f"{member}.click()"))
        user.page.focus("#search")
        typing = f"document.execCommand('insertText', false, '{item}2')"
        times["Search"].append(wait(user, typing, "byId('matches').children.length"))
        user.type("#search", "")
    for link in user.glyphs("edge[?selection]")[:9]:  # only rows give a link evidence
        tap = f"canvases.main.$id('{link['id']}').emit('tap')"
        times["Select a link"].append(select(user, link["selection"], tap))
    for item in range(500, 505):
        action = f"put(ids.SELECTION, 'item-{item}')"
        if user.value(
            f"fetch(`api/summaries/${{get(ids.SHOWN)}}/rows?locate={item}`).then((r) => r.json())"
        )["places"]:
            times["Select an item off the picture"].append(select(user, f"item-{item}", action))
    listed = (
        "[...byId('ranked-list').querySelectorAll('.description')].map((d) => d.textContent).join()"
    )
    user.value("put(ids.SELECTION, '')")
    user.page.eval_on_selector("#ranked-list .ag-body-viewport", "list => list.scrollTop = 0")
    user.click(header := "#ranked-list [col-id=nodes] .ag-header-cell-label")  # the largest first
    action = f"const old = {listed}; document.querySelector('{header}').click()"
    times["Sort the list"].append(wait(user, action, f"({listed} || old) !== old"))
    return times


def tabs(user: User) -> Times:
    signs = {"findings": "#findings p", "matrix": "#matrix image", "scores": "#score-charts .trace"}
    return {
        f"First look at {name}": [
            wait(user, f"byId('tab-{name}').click()", f"document.querySelector('{sign}')")
        ]
        for name, sign in signs.items()
    }


def finish_of_job(user: User) -> float:
    """From the moment that the page hears of the finished job, to its picture."""
    wait_for(user.page, "get(ids.JOB)?.source")
    polls = "performance.getEntriesByType('resource')"
    heard = f"{polls}.findLast((poll) => poll.name.includes(get(ids.JOB).id))"
    shown = f"get(ids.SHOWN) === get(ids.JOB).view.summary && {PAINTED}"
    shown += " && (window.at = performance.now())"
    wait(user, "performance.clearResourceTimings()", shown, LONGEST_JOB_MS)
    return user.value(f"at - {heard}.responseEnd")


def launch(browser: Browser) -> float:
    """With the kernels compiled, and nothing stored yet."""
    with browser.new_context() as context, tempfile.TemporaryDirectory() as folder:
        page, start = context.new_page(), perf_counter()
        with Server(folder, "--precompile") as server:
            page.goto(server.address)
            wait_for(page, PAINTED)
            return 1000 * (perf_counter() - start)


def first_launch(browser: Browser) -> float:
    """With no kernel compiled."""
    with tempfile.TemporaryDirectory() as cache, patch.dict(os.environ, NUMBA_CACHE_DIR=cache):
        return launch(browser)


def upload(user: User, path: Path) -> Times:
    start = perf_counter()
    user.page.set_input_files("#file-input", path)
    times = {"Finished summary to picture": [finish_of_job(user)]}
    return times | {"Upload to picture": [1000 * (perf_counter() - start)]}


@click.command(help=__doc__)
@click.argument("graph", default="enron")
@click.option(
    "--data-dir",
    help="Start the server on GRAPH with this data folder, so that a later run finds its summary.",
)
@click.option("--screenshot", help="A file for the page as it is after the clicks.")
def main(graph: str, data_dir: str | None, screenshot: str | None) -> None:
    path, times = Path(graph) if Path(graph).is_file() else graph_file(graph), Times()
    driver.COMPILING_MS = LONGEST_JOB_MS
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        if not data_dir:
            times["Server start to first picture"] = [launch(browser) for _ in range(5)]
            times["The same, the first time ever"] = [first_launch(browser)]
        context, start = (
            browser.new_context(viewport={"width": 1366, "height": 768}),
            perf_counter(),
        )
        with Server(data_dir or folder, *[path] * bool(data_dir)) as server:
            user = User(context, server.address)
            opening = {"Server start to its picture": [1000 * (perf_counter() - start)]}
            times |= opening if data_dir else upload(user, path)
            times |= clicks(user)
            if screenshot:
                user.click("#ranked-list .description")
                user.page.screenshot(path=screenshot)
            times |= tabs(user)
            memory = psutil.Process(server.process.pid).memory_info()
    table_head(f"In the page, on {graph}", "Median", "Slowest")
    for title, own in times.items():
        table_row(title, f"{median(own):,.0f} ms", f"{max(own):,.0f} ms" * (len(own) > 1))
    mapped = getattr(memory, "shared", 0)
    print(
        f"\nThe server holds {(memory.rss - mapped) / 1e9:.2f} GB of its own, and has read ", end=""
    )
    print(f"{mapped / 1e9:.2f} GB of mapped files, libraries included.")


if __name__ == "__main__":
    main()
