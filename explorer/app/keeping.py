"""The routes behind “Your work”: workspaces, shares and deletion."""

from __future__ import annotations

import shutil
import tempfile
from contextlib import ExitStack
from datetime import date
from pathlib import Path
from typing import Any

from flask import Blueprint, Response, request, send_file

from explorer.app import site
from explorer.app.routes import upload_stream
from explorer.errors import UserError
from explorer.files import replacing
from explorer.jobs import holdings, workspace
from explorer.jobs.disk import remove, scratch_folder
from explorer.jobs.opening import Opened, add_notes
from explorer.jobs.records import PRIVATE
from explorer.jobs.tasks import Opening, Task, View

keeping = Blueprint("keeping", __name__, url_prefix="/api")


@keeping.post("/workspace")
def save() -> Response:
    """All that is readable or, with `only`, one holding. It opens on the view in the request."""
    shelf, only = site.shelf(), request.args.get("only")
    found = holdings.holdings(shelf)
    chosen = [h for key, h in found.items() if only in (None, key) and key != holdings.UNREADABLE]
    summaries, graphs = ([k for h in chosen for k in h.keys[s]] for s in ("summaries", "graphs"))
    if not summaries:
        raise UserError("There is no summary to save.")
    view = View(**request.json) if request.json else None
    if view is None or view.summary not in summaries:
        view = View(summary=next(e.key for e in shelf.history() if e.key in summaries))
    with site.slow_turn(), ExitStack() as stack:
        file = stack.enter_context(tempfile.TemporaryFile())
        workspace.save_workspace(file, shelf, summaries, view, graphs)
        stack.pop_all()  # the response closes it
    file.seek(0)
    name = f"work-{date.today()}{workspace.ENDING}"
    return send_file(file, "application/zip", as_attachment=True, download_name=name)


@keeping.put("/workspace")
def open_upload() -> dict[str, str]:
    content = upload_stream()
    with ExitStack() as held:
        path = Path(held.enter_context(scratch_folder(site.shelf().folder)), "workspace")
        with replacing(path, PRIVATE) as file:
            shutil.copyfileobj(content, file, 1 << 20)
        site.shelf().need_room(0)
        return _open(path, request.args.get("name", "The workspace")[-200:], held)


def _open(path: Path, name: str, held: ExitStack | None = None) -> dict[str, str]:
    shelf, editing = site.shelf(), site.site().editing

    def finish(result: dict[str, Any]) -> dict[str, Any]:
        opened = Opened(**result)
        with editing:
            add_notes(shelf, opened)
        graph = shelf.summary_entry(opened.view.summary).graph
        return opened.view.model_dump() | {"graph": graph, "fresh": True}

    task = Opening(path=str(path), name=name)
    return {"id": site.site().queue.submit(shelf, task, finish, held).id}


@keeping.post("/shares")
def share() -> dict[str, str]:
    with site.slow_turn():
        return {"key": workspace.share(site.shelf(), View(**request.json))}


@keeping.post("/shares/<key>")
def open_share(key: str) -> dict[str, str]:
    return _open(workspace.shared_file(site.shelf().folder.parent, key), "The shared view")


@keeping.delete("/shares/<key>")
def withdraw(key: str) -> dict[str, str]:
    remove(site.shelf().path("shares", key))
    return {}


@keeping.delete("/holdings")
@keeping.delete("/holdings/<key>")
def delete(key: str | None = None) -> dict[str, list[str]]:
    """The jobs that would bring it back are stopped first."""
    shelf, queue = site.shelf(), site.site().queue
    for job in reversed(queue.unfinished(shelf)):
        if key is None or (isinstance(job.task, Task) and job.task.recipe.source.file == key):
            queue.cancel(job)
    deleted = holdings.delete(shelf, key)
    site.site().forget(deleted)
    return {"deleted": [path.stem for path in deleted]}
