"""What does not fit a Dash callback: uploads, job progress, list rows, notes and downloads."""

from __future__ import annotations

import io
from dataclasses import replace
from typing import IO, Any

from flask import Blueprint, Response, abort, request, send_file
from werkzeug.utils import secure_filename

from explorer.app import context, overlays
from explorer.app.messages import labelled
from explorer.app.state import selected
from explorer.garbage import without_full_collections
from explorer.graph.search import best_matches
from explorer.jobs.tasks import AT_ONCE_UP_TO, Extra, ExtraTask, ImportTask, SummaryTask
from explorer.methods.registry import METHODS
from explorer.readers.options import MEGABYTE, TABLES, Limits
from explorer.samples import samples
from explorer.store.datasets import drop_refused_uploads
from explorer.store.recipes import Source
from explorer.summaries.base import Summary
from explorer.views import exports
from explorer.views.exports.reproduction import Step, as_sample, controls, instructions
from explorer.views.figure_options import FigureOptions
from explorer.views.html import render
from explorer.views.notes import Note
from explorer.views.picture import Picture
from explorer.views.reports import findings, ranking
from explorer.views.selection import index_in
from explorer.views.shapes import SummaryView

routes = Blueprint("explorer", __name__, url_prefix="/api")
POLL_SECONDS = 0.25
ROWS_AT_ONCE = 100
MATCHES = 12
CHANGED_ELSEWHERE = "Another tab has changed these notes, as you see now. Nothing was undone."


@routes.post("/uploads")
def before_uploads() -> dict[str, Any]:
    """The page asks before it uploads, to be refused at once and with the reason."""
    store, asked = context.store(), request.get_json()
    tasks = [job.task for job in context.server().queue.unfinished(store)]
    sources = [task.recipe.source for task in tasks if isinstance(task, SummaryTask)]
    sources += [Source(**asked["draft"])] if asked.get("draft") else []
    if not any(isinstance(task, ImportTask) for task in tasks):  # its files come before its graphs
        drop_refused_uploads(store, but=[key for s in sources for key in s.roles.values()])
    _need_room(asked["sizes"])
    return {}


def _need_room(sizes: list[int]) -> None:
    largest = max(sizes) / MEGABYTE
    Limits(**context.server().limits).check(
        "max_file_mb", largest, f"That file has {largest:,.1f} MB"
    )
    context.store().need_room(sum(sizes))


def upload_stream() -> IO[bytes]:
    _need_room([request.content_length or 0])
    request.max_content_length = context.server().largest_upload + 1
    return request.stream


@routes.put("/files")
def upload() -> dict[str, str]:
    return {"key": context.store().add_file(request.args.get("name", ""), upload_stream())}


@routes.get("/jobs/<job_id>")
def job_state(job_id: str) -> dict[str, Any]:
    """Answers as soon as the job ends, so a quick one costs no polling delay. A job far back in
    the line is answered at once, or a class's polls would hold every thread."""
    queue = context.server().queue
    job = queue.find(context.store(), job_id)
    is_unasked = isinstance(job.task, ExtraTask) and job.task.extra == "chance"
    if queue.place(job) <= 1 and not is_unasked:
        job.ended.wait(POLL_SECONDS)
    place = queue.place(job)
    state = {"state": job.state, "done": job.done, "step": job.step, "view": job.result}
    if job.state == "failed" and job.error:
        method = job.task.runs[0].method if isinstance(job.task, SummaryTask) else None
        state["error"] = job.error | {"text": labelled(job.error["text"], method)}
    return state | {"place": place, "pause": POLL_SECONDS * (2 if is_unasked else place > 1)}


@routes.post("/summaries/<key>/extras/<any(chance, reruns):extra>")
def start_extra(key: str, extra: Extra) -> dict[str, Any]:
    """The job, unless its result is stored. What the page starts `unasked` is only for graphs that
    take seconds, and replaces what still waits for summaries that the visitor has left."""
    store, queue, summary = (
        context.store(),
        context.server().queue,
        context.summary_view(key).summary,
    )
    method, unasked = METHODS.get(summary.method), "unasked" in request.args
    is_large = summary.graph.edge_count > AT_ONCE_UP_TO
    if store.has(extra, key) or not method or (extra == "chance" and not method.ratio):
        return {}
    if unasked and is_large:
        return {}
    task = ExtraTask(extra=extra, summary=key)
    for job in queue.unfinished(store):
        is_chance = isinstance(job.task, ExtraTask) and job.task.extra == "chance"
        if extra == "chance" and is_chance and job.task != task and job.state == "waiting":
            queue.stop(job)
    return {"id": queue.submit(store, task).id}


@routes.delete("/jobs/<job_id>")
def cancel_job(job_id: str) -> dict[str, Any]:
    queue = context.server().queue
    queue.cancel(queue.find(context.store(), job_id))
    return {}


@routes.get("/summaries/<key>/rows")
def rows(key: str) -> dict[str, Any]:
    """A stretch of the ranked list or, with `locate`, the place of one item in it."""
    view, notebook, query = context.summary_view(key), context.notebook(key), request.args
    listing = ranking.listing(
        view,
        notebook,
        sort=query.get("sort", ""),
        descending=query.get("order") == "desc",
        text=query.get("text", ""),
        only=query.get("only", ""),
    )
    if "locate" in query:
        return {"places": listing.places_of(query.get("locate", -1, int))}
    start = query.get("start", 0, int)
    shown = listing.stretch(start, start + ROWS_AT_ONCE)
    scores = findings.listed_scores(view, query.get("score"))
    return {"count": listing.length, "rows": ranking.rows(view, notebook, shown, scores)}


@routes.get("/summaries/<key>/matches")
def matches(key: str) -> dict[str, str]:
    view = context.summary_view(key)
    found, is_all = best_matches(view.graph, request.args.get("text", ""))
    nodes = found[:MATCHES]
    shown = zip(nodes, view.graph.names_of(nodes), view.graph.degrees[nodes], strict=True)
    return {"html": render("matches", matches=list(shown), total=len(found), is_all=is_all)}


@routes.get("/summaries/<key>/window")
def window(key: str) -> dict[str, Any]:
    """From where a selection is seen: a group from `inside`, or else among those beside it."""
    view, selection = context.summary_view(key), request.args.get("selection")
    item, node = selected(selection, view, "item"), selected(selection, view, "node")
    if view.atlas is None:
        abort(404)
    return {"window": view.atlas.window_on(item, node, bool(request.args.get("inside")))}


@routes.post("/summaries/<key>/notes")
def edit_notes(key: str) -> dict[str, Any]:
    """Change one item's note, or take a `step` through the edits as they were last `seen`.

    Words replace only what the tab knew of, which `was` lists. Otherwise it is told `theirs`.
    """
    asked, store, groups = request.get_json(), context.store(), context.groups(key)
    answer, dataset = {}, store.dataset_of(key)
    with context.server().editing:
        log = edited = store.note_log(dataset)
        if "step" not in asked:
            if asked["item"] not in range(len(context.summary_view(key).summary.items)):
                abort(404)
            note = log.note(group := groups.of(asked["item"]))
            changes = {name: asked[name] for name in Note.model_fields if name in asked}
            for name in changes if "was" in asked else ():
                if getattr(note, name) not in [*asked["was"], changes[name]]:
                    answer["theirs"] = getattr(note, name)
            edited = log if answer else log.edited({group: note.changed(**changes)})
        elif asked.get("seen") == log.revision:
            edited = log.stepped(groups, redo=asked["step"] > 0)
        else:
            answer["refusal"] = CHANGED_ELSEWHERE
        if edited is not log:
            store.save_note_log(dataset, edited)
    return answer | {"revision": edited.revision}


@routes.get("/summaries/<key>/export/<ending>")
def export(key: str, ending: str) -> Response:
    if ending not in exports.WRITERS:
        abort(404)
    view, item = context.summary_view(key), request.args.get("item", type=int)
    picture = Picture.model_validate_json(request.args.get("picture", "{}"))
    findings = overlays.findings(key, picture.overlay)
    subject = exports.Subject(
        view,
        context.notebook(key),
        picture,
        item,
        _commands(key),
        _between(view),
        findings=findings,
    )
    if width := request.args.get("width_mm"):
        subject = replace(subject, width_mm=FigureOptions.parse({"width_mm": width}).width_mm)
    name = f"{download_stem(view.summary)}{'' if item is None else f'-{item + 1}'}.{ending}"
    with context.slow_turn(), without_full_collections():
        content = io.BytesIO(exports.content_of(subject, ending))
    return send_file(content, as_attachment=True, download_name=name)


def _between(view: SummaryView) -> tuple[int, int] | None:
    """The ends of the path that is on screen: the selected node, and the one that was typed."""
    selection, _, name = request.args.get("path", "").partition(" ")
    node = index_in(selection, "node", view.graph.node_count)
    others = [] if node is None else view.search(name)[:1].tolist()
    return (node, others[0]) if node is not None and others not in ([], [node]) else None


def download_stem(summary: Summary) -> str:
    stem = secure_filename(summary.graph.name.partition(".")[0])[:60] or "graph"
    return f"{stem}-{summary.method}"


def _commands(key: str) -> str:
    """What makes this summary again, from the user's own files."""
    store, steps = context.store(), []
    for entry, recipe in context.lineage(key):
        inside = recipe.zoom.item if recipe.zoom else None
        steps.append(Step(entry.method, entry.options, recipe.narrowing, inside))
    steps[-1] = steps[-1]._replace(
        options=entry.options | controls(context.summary_view(key).summary)
    )
    source = recipe.source
    tables = {role: getattr(source, role) for role in TABLES}
    reading = source.options | {role: k and store.file(k).name for role, k in tables.items()}
    if source.sample in samples():
        return instructions(*as_sample(source.sample, reading), steps)
    report = context.graph_entry_of(key).report
    if report.log_options is not None:
        return instructions(report.name, {**reading, **report.log_options}, steps)
    return instructions(store.file(source.file).name, reading, steps)
