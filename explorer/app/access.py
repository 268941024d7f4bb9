"""Who is asking. Each browser is a visitor of its own, known by a cookie."""

from __future__ import annotations

import re
import secrets

from flask import Flask, Response, g, request

COOKIE = "graph-explorer-visitor"


def guard(server: Flask) -> None:
    server.config["TRUSTED_HOSTS"] = ["127.0.0.1", "localhost"]

    @server.before_request
    def identify() -> None:
        given = request.cookies.get(COOKIE, "")
        g.visitor = given if re.fullmatch("[0-9a-f]{32}", given) else secrets.token_hex(16)

    @server.after_request
    def remember(response: Response) -> Response:
        if request.path == "/" and "visitor" in g:
            response.set_cookie(COOKIE, g.visitor, 400 * 86400, httponly=True, samesite="Lax")
        return response
