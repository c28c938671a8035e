"""Keeping other web sites out. Any page that the learner visits can send requests to loopback."""

import re

from flask import Response, request

_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?", re.IGNORECASE)
# MathML and figures carry inline styles. Nothing else inline is allowed.
_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; base-uri 'none'; form-action 'self';"
    " frame-ancestors 'none'"
)


def refuse_other_sites() -> Response | None:
    host = request.headers.get("Host", "")
    if not _OWN_HOST.fullmatch(host):
        return _refusal("This app answers only at 127.0.0.1 or localhost.")
    if request.method in ("GET", "HEAD"):
        return None
    own = f"http://{host}"
    source = request.headers.get("Origin") or request.headers.get("Referer") or own
    fetch_site = request.headers.get("Sec-Fetch-Site", "none")
    if not f"{source}/".startswith(f"{own}/") or fetch_site not in ("same-origin", "none"):
        return _refusal("This app takes forms only from its own pages.")
    return None


def add_headers(response: Response) -> Response:
    response.headers["Content-Security-Policy"] = _POLICY
    response.headers["X-Content-Type-Options"] = "nosniff"
    # The Back button must not bring up old answers or an old clock.
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def _refusal(message: str) -> Response:
    return Response(message, 403, mimetype="text/plain")
