"""A visitor without a browser, who sends the requests that the page sends.

It reads the layout and the callbacks from the server, as Dash's renderer does, and calls every
callback whose inputs change. Of the page's own scripts it repeats those that call the server.
"""

from __future__ import annotations

import http.client
import json
import re
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import Any, NamedTuple
from urllib.parse import quote, urlsplit

from explorer.app.ids import TAB_STORES

CONNECTIONS = 6
"""As many as a browser opens to one server."""
Props = dict[tuple[str, str], Any]
"""Values, by component and property."""


class RefusedError(Exception):
    """The page would show this as a message."""


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes


def _name(component: str | dict[str, str]) -> str:
    compact = json.dumps(component, sort_keys=True, separators=(",", ":"))
    return component if isinstance(component, str) else compact


def _props_under(tree: Any) -> Iterator[tuple[tuple[str, str], Any]]:
    for part in tree if isinstance(tree, list) else [tree]:
        if isinstance(part, dict) and "props" in part:
            props = part["props"]
            if "id" in props:
                yield from (((_name(props["id"]), key), value) for key, value in props.items())
            yield from _props_under(props.get("children"))


class Visitor:
    def __init__(self, address: str) -> None:
        """Open the printed address."""
        self.address, self.headers = urlsplit(address), {"Content-Type": "application/json"}
        page = self.ask("GET", f"?{self.address.query}")
        self.page = page.body.decode()
        self.headers["Cookie"] = page.headers["Set-Cookie"].partition(";")[0]
        self.headers["Explorer-Pass"] = re.findall(r'"pass-\w+" content="(.+?)"', self.page)[0]
        self.props: Props = dict(_props_under(self.call("GET", "_dash-layout")))
        callbacks = self.call("GET", "_dash-dependencies")
        self.callbacks = [callback for callback in callbacks if not callback["clientside_function"]]
        self.rows: list[dict[str, Any]] = []

    def ask(self, method: str, path: str, body: Any = None, **headers: str) -> Answer:
        content = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        sent = self.headers | {name.replace("_", "-"): value for name, value in headers.items()}
        with closing(http.client.HTTPConnection(self.address.netloc, timeout=120)) as connection:
            connection.request(method, self.address.path + path, content, sent)
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())

    def call(self, method: str, path: str, body: Any = None) -> Any:
        answer = self.ask(method, path, body)
        if answer.status >= 400:
            raise RefusedError(f"{answer.status} {answer.body.decode()}")
        return json.loads(answer.body or "{}")

    def get(self, store: str, prop: str = "data") -> Any:
        return self.props.get((store, prop))

    def put(self, changes: Props) -> None:
        """Change properties, and return when all that follows from it has been answered."""
        changes = {key: value for key, value in changes.items() if self.props.get(key) != value}
        with ThreadPoolExecutor(CONNECTIONS) as pool:
            while changes:
                self.props |= changes
                changes |= self._feed_tabs()
                if message := changes.get(("message", "data")):
                    raise RefusedError(message["text"])
                answers = [pool.submit(self._callback, c, changes) for c in self._fired(changes)]
                if changes.keys() & {("shown", "data"), ("notes-changed", "data")}:
                    answers.append(pool.submit(self._list))
                changes = {key: value for a in answers for key, value in a.result().items()}
                for value in changes.values():
                    self.props |= dict(_props_under(value))

    def send(self, store: str, **request: Any) -> None:
        self.put({(store, "data"): request | {"at": time.monotonic()}})

    def upload(self, name: str, content: bytes) -> None:
        self.call("POST", "api/uploads", {"sizes": [len(content)]})
        key = self.call("PUT", f"api/files?name={quote(name)}", content)["key"]
        self.send("uploaded", keys=[key])

    def wait(self, job: dict[str, Any] | None = None, seconds: float = 240) -> dict[str, Any]:
        """Follow a job, or the latest one, to its end. Returns the view to show."""
        job, deadline = job or self.get("job"), time.monotonic() + seconds
        status = {"state": "waiting" if "id" in job else "finished", "pause": 0, "view": None}
        while status["state"] in ("waiting", "running"):
            if time.monotonic() > deadline:
                raise TimeoutError(f"A job is still {status['state']}.")
            time.sleep(status["pause"])
            status = self.call("GET", f"api/jobs/{job['id']}")
        if status["state"] != "finished":
            raise RefusedError(f"{status['state']}: {status.get('error')}")
        return status["view"] or job["view"]

    def show(self, view: dict[str, Any]) -> None:
        stores = {"shown": view["summary"], "shown-graph": view["graph"], "opened": []}
        stores |= {"selection": view.get("selection", ""), "tab": view.get("tab", self.get("tab"))}
        self.put({(store, "data"): value for store, value in stores.items()})

    def _feed_tabs(self) -> Props:
        """As `feedTabs` does. Returns what has changed."""
        changes: Props = {}
        for tab, store in TAB_STORES.items():
            shown = self.get("shown-graph" if tab == "data" else "shown") or ""
            if (value := shown if tab == self.get("tab") else None) != self.get(store):
                self.props[store, "data"] = changes[store, "data"] = value
        return changes

    def _fired(self, changes: Props) -> list[dict[str, Any]]:
        """Dash leaves out a callback with an input that is not on the page."""
        return [
            callback
            for callback in self.callbacks
            if any((i["id"], i["property"]) in changes for i in callback["inputs"])
            and all((i["id"], "id") in self.props for i in callback["inputs"])
        ]

    def _value(self, wanted: dict[str, str]) -> Any:
        if wanted["id"].startswith("{"):
            return []  # a form, left at its defaults
        return wanted | {"value": self.props.get((wanted["id"], wanted["property"]))}

    def _callback(self, callback: dict[str, Any], changes: Props) -> Props:
        output = callback["output"]
        names = [] if callback["no_output"] else output.strip(".").split("...")
        outputs = [dict(zip(("id", "property"), name.split("."), strict=True)) for name in names]
        inputs = [(i["id"], i["property"]) for i in callback["inputs"]]
        request = {
            "output": output,
            "outputs": outputs if output.startswith("..") or not outputs else outputs[0],
            "inputs": list(map(self._value, callback["inputs"])),
            "state": list(map(self._value, callback["state"])),
            "changedPropIds": [".".join(key) for key in inputs if key in changes],
        }
        answer = self.call("POST", "_dash-update-component", request)
        updates = [*answer.get("response", {}).items(), *answer.get("sideUpdate", {}).items()]
        return {(name, key): value for name, props in updates for key, value in props.items()}

    def _list(self) -> Props:
        self.rows = self.call("GET", f"api/summaries/{self.get('shown')}/rows?start=0")["rows"]
        return {}
