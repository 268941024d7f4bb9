"""Who gets what from the server, asked over plain HTTP."""

import re
import socket

import pytest

from benchmarks.visitor import RefusedError, Visitor
from explorer.app.serve import host_names
from explorer.app.server.access import Credentials
from explorer.app.server.settings import ServerOptions
from explorer.errors import UserError
from tests.app.driver import Server
from tests.store.stock import EDGES


def with_graph(address, content=EDGES):
    visitor = Visitor(address)
    visitor.upload("confidential.csv", content.encode())
    visitor.show(visitor.wait())
    return visitor


@pytest.fixture(scope="module")
def ann(server):
    return with_graph(server.address)


def rows_of(visitor):
    return f"api/summaries/{visitor.get('shown')}/rows"


def test_without_the_token_there_is_only_the_health_check(server, ann):
    stranger = Visitor(server.address)
    stranger.headers = {}
    for path in (
        "",
        "?token=",
        "?token=wrong",
        "?token=%C3%A9",
        "_dash-layout",
        "assets/modules/jobs.js",
    ):
        answer = stranger.ask("GET", path)
        assert (answer.status, answer.headers["Set-Cookie"]) == (403, None), path
    assert stranger.ask("GET", rows_of(ann)).status == 403
    assert stranger.ask("POST", "_dash-update-component", {}).status == 403
    assert stranger.ask("PUT", "api/files?name=a", b"a b").status == 403
    assert stranger.call("GET", "health") == {"status": "ok"}


def test_a_cookie_alone_reaches_no_data(ann):
    cookie = ann.headers["Cookie"].partition("=")[2]
    for given in ("", cookie, cookie.partition(".")[0]):
        assert ann.ask("GET", rows_of(ann), Explorer_Pass=given).status == 403
    assert ann.headers["Explorer-Pass"].encode() not in ann.ask("GET", "").body
    assert ann.ask("GET", rows_of(ann)).status == 200


def test_other_hosts_and_origins_are_refused(server, ann):
    port = ann.address.port
    for host in (f"elsewhere.test:{port}", "127.0.0.1.elsewhere.test", "a@localhost", "[", ""):
        assert ann.ask("GET", f"?{ann.address.query}", Host=host).status == 400, host
    for origin in ("http://elsewhere.test", f"http://127.0.0.1:{port + 1}", "null"):
        assert ann.ask("DELETE", "api/datasets", Origin=origin).status == 403
    assert ann.ask("GET", rows_of(ann), Origin=server.origin).status == 200
    assert ann.ask("GET", rows_of(ann), Host=f"localhost:{port}").status == 200


def test_knowing_a_key_gives_no_access(server, ann):
    bob, key, job = Visitor(server.address), ann.get("shown"), ann.get("job")
    for path in (rows_of(ann), f"api/summaries/{key}/export/json", f"api/jobs/{job['id']}"):
        assert (ann.ask("GET", path).status, bob.ask("GET", path).status) == (200, 400)
    assert bob.ask("POST", "api/shares", {"summary": key}).status == 400
    assert bob.ask("POST", f"api/shares/{key}").status == 400
    assert bob.call("DELETE", f"api/datasets/{job['source']['file']}") == {"deleted": []}
    with pytest.raises(RefusedError, match="not among your stored work"):
        bob.show(job["view"])
    with pytest.raises(RefusedError, match="no longer stored"):
        bob.send("uploaded", keys=[job["source"]["file"]], role="file")
        bob.wait()


def test_only_assets_and_bundles_are_served(server, ann):
    for path in (
        "assets/../pyproject.toml",
        "assets/%2e%2e/pyproject.toml",
        "_dash-component-suites/dash/version.py",
        "_dash-component-suites/explorer/errors.py",
        *("_reload-hash", "_mcp", "console", "static/x", "secret", "api/nothing"),
    ):
        assert ann.ask("GET", path).status == 404, path
    assert ann.ask("GET", "assets/modules/jobs.js").status == 200
    assert '"ui":false' in ann.page
    policy = ann.ask("GET", "").headers["Content-Security-Policy"]
    assert "default-src 'self'" in policy
    assert not re.search(r"\*|http|script-src[^;]*unsafe-", policy)
    assert {(server.folder / name).stat().st_mode & 0o077 for name in ("token", "secret")} == {0}


def test_a_malformed_request_gets_no_traceback(ann):
    for answer in (
        ann.ask("POST", "_dash-update-component", b"{"),
        ann.ask("POST", "_dash-update-component", {"output": "nothing"}),
        ann.ask("POST", "_dash-update-component", {}, Content_Encoding="gzip"),
        ann.ask("POST", "api/shares", [1]),
        ann.ask("GET", f"api/summaries/{ann.get('shown')}/export/svg?picture=7"),
    ):
        assert answer.status >= 400
        assert re.fullmatch(rb'\{"code":"\w+","text":"[^"]+"\}\n', answer.body)
        assert b".py" not in answer.body


def status_after_only_the_head(visitor, size, **headers):
    lines = ["PUT /api/files?name=big HTTP/1.1", f"Host: {visitor.address.netloc}"]
    lines += [f"Content-Length: {size}", *(f"{name}: {value}" for name, value in headers.items())]
    with socket.create_connection((visitor.address.hostname, visitor.address.port), 20) as line:
        line.sendall("\r\n".join([*lines, "", ""]).encode())
        return int(line.recv(100).split()[1])


def test_a_class_server_keeps_its_limits_and_logs_no_content(tmp_path, capfd):
    limits = ("--max-file-mb", 6, "--quota-mb", 8, "--max-nodes", 40)
    with Server(tmp_path, "--classroom", "--workers", 1, *limits) as server:
        ann = with_graph(server.address, EDGES.replace("n", "suspect"))
        ann.call("GET", f"{rows_of(ann)}?text=suspect1")
        assert status_after_only_the_head(ann, 6_000_001, **ann.headers) == 413
        assert status_after_only_the_head(ann, 5_000_000) == 413  # from a stranger
        with pytest.raises(RefusedError, match="--max-file-mb"):
            ann.upload("large.csv", bytes(6_000_001))
        ann.call("PUT", "api/files?name=first", bytes(6_000_000))
        with pytest.raises(RefusedError, match="no room for this in your 8 MB"):
            ann.call("PUT", "api/files?name=second", bytes(2_000_000))
        ann.upload("wide.csv", "".join(f"a{i},b{i}\n" for i in range(30)).encode())
        with pytest.raises(RefusedError, match="over the limit of 40"):
            ann.wait()
        assert ann.call("GET", rows_of(ann))["count"]
    log = capfd.readouterr().err
    assert "GET /api/summaries/<key>/rows 200" in log
    assert "job failed" in log
    token, pass_ = ann.address.query.partition("=")[2], ann.headers["Explorer-Pass"]
    for private in ("suspect", "confidential", token, *pass_.split("."), ann.get("shown")):
        assert private not in log


def test_a_new_token_or_port_ends_the_passes_but_keeps_the_visitors(tmp_path):
    def credentials(port):
        return Credentials.of(tmp_path, port, frozenset(), None)

    first = credentials(1)
    assert credentials(1).visitor_of_pass(first.pass_("ann")) == "ann"
    assert credentials(2).visitor_of_pass(first.pass_("ann")) is None
    (tmp_path / "token").unlink()
    assert (
        credentials(1).admits(first.token),
        credentials(1).visitor_of_pass(first.pass_("ann")),
    ) == (
        False,
        None,
    )
    assert credentials(2).visitor_of_cookies({first.cookie_name: first.cookie("ann")}) == "ann"
    ticket = first.ticket()
    assert [first.admits(ticket), first.admits(ticket)] == [True, False]
    (tmp_path / "token").write_text("")
    with pytest.raises(UserError, match="token is damaged"):
        credentials(1)


def test_the_options_of_a_class():
    given = {"classroom": True, "quota_mb": 20_000, "public_url": "https://Uni.test:443/a/b"}
    options = ServerOptions.parse(given | {"allowed_hosts": "lab.test:80, [::2]"}).settled()
    assert (options.workers, options.quota_mb, options.browser) == (2, 20_000, False)
    assert (options.public_url, options.prefix) == ("https://uni.test/a/b/", "/a/b/")
    assert host_names(options)[:3] == ["uni.test", "lab.test", "::2"]
    assert ServerOptions().host == "127.0.0.1"
    for wrong in ("uni.test/a", "https://uni.test/../a", "https://uni.test/?a", "http://a:b/"):
        with pytest.raises(UserError, match="public-url"):
            ServerOptions.parse({"public_url": wrong})
