"""Keeping other sites, which share the user's browser, away from the photos."""

from collections.abc import Awaitable, Callable

from fastapi import HTTPException, Request, Response
from fastapi.responses import JSONResponse

MAX_UPLOAD_MEGABYTES = 100
HOSTS = ("127.0.0.1", "localhost")
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


async def own_page_only(
    request: Request, call_next: Callable[[Request], Awaitable[Response]]
) -> Response:
    """A site that points its own name at loopback still sends that name as the host."""
    host = request.headers.get("host", "")
    if host.partition(":")[0].lower() not in HOSTS:
        return JSONResponse({"detail": "open this server as 127.0.0.1 or localhost"}, 400)
    own_origin = request.headers.get("origin", f"http://{host}") == f"http://{host}"
    own_site = request.headers.get("sec-fetch-site", "none") in ("none", "same-origin")
    if not (own_origin and own_site) and request.url.path != "/":  # a link may lead to the page
        return JSONResponse({"detail": "other sites may not use this server"}, 403)
    response = await call_next(request)
    response.headers.update(HEADERS)
    response.headers.setdefault("Cache-Control", "no-cache")
    return response


async def limited_body(request: Request) -> bytes:
    """Refused by its stated length, or else as soon as it passes the limit."""
    limit = MAX_UPLOAD_MEGABYTES * 10**6
    refusal = HTTPException(413, f"the photo is larger than the limit of {MAX_UPLOAD_MEGABYTES} MB")
    if int(request.headers.get("content-length", 0)) > limit:
        raise refusal
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise refusal
    return bytes(body)
