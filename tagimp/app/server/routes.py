"""The server's addresses."""

import threading
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from fastapi import Depends, FastAPI, Query, Request, Response
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from tagimp.api.index.filters import Filters
from tagimp.api.index.photo_index import PhotoIndex
from tagimp.api.index.snapshot import Photo, Snapshot
from tagimp.api.query import parse_query
from tagimp.app.output import json_line
from tagimp.app.server import guards, suggestions
from tagimp.app.server.pictures import Pictures
from tagimp.errors import TagimpError

PAGE = Path(__file__).with_name("page")
MAX_RESULTS = 1000
PARTS = {"locate": "localizer", "describe": "captioner"}


def make_server(index: PhotoIndex) -> FastAPI:
    server = FastAPI(openapi_url=None)  # its documentation pages would load a CDN
    server.middleware("http")(guards.own_page_only)
    pictures = Pictures(index)
    turn = threading.Lock()  # an index and its model serve one thread at a time

    @server.exception_handler(TagimpError)
    def refuse(request: Request, error: TagimpError) -> Response:
        return _json({"detail": str(error)}, 400)

    @server.get("/api/about")
    def about() -> Response:
        with turn, index.snapshot() as now:
            return _json(
                {
                    "photos": now.size - len(now.vacant),
                    "jobs": _jobs(index, now),
                    "starters": now.memo("starters", lambda: suggestions.starters(now)),
                    "folders": now.memo("folders", lambda: suggestions.folders(now)),
                }
            )

    @server.get("/api/complete")
    def complete(text: str) -> Response:
        with turn, index.snapshot() as now:
            return _json({"words": suggestions.completions(now, text)})

    @server.get("/api/terms")
    def terms(q: str) -> Response:
        return _json({"terms": [term._asdict() for term in parse_query(q)]})

    @server.get("/api/search")
    def search(
        q: str = "",
        k: Annotated[int, Query(ge=1, le=MAX_RESULTS)] = 60,
        min_score: float | None = None,
        folder: str = "",
        since: str = "",
        until: str = "",
        pixels: bool = False,
    ) -> Response:
        """Without a query, the latest photos."""
        filters = Filters(folder, since, until)
        with turn:
            if not q.strip():
                return _json({"notices": [], "results": _latest(index, filters, k)})
            terms = parse_query(q)
            examples = {term.text: pictures.example(term.text) for term in terms if term.is_photo}
            found = index.find(terms, examples, k, min_score, filters, keywords=not pixels)
        results = [
            _card(match.photo) | {"score": match.score, "why": [r._asdict() for r in match.why]}
            for match in found
        ]
        return _json({"notices": found.notices, "results": results})

    @server.post("/api/examples")
    def upload(content: Annotated[bytes, Depends(guards.limited_body)]) -> Response:
        with turn:
            return _json({"picture": pictures.upload(content)})

    @server.get("/pictures/{picture}")
    def picture(picture: str, size: Literal["small", "large"] = "small") -> Response:
        headers = {"Cache-Control": "private, max-age=86400"}
        return Response(pictures.jpeg(picture, size), media_type="image/jpeg", headers=headers)

    @server.get("/api/locate/{picture}")
    def locate(picture: str) -> Response:
        with turn:
            (found,) = index.model().locate(pictures.path(picture))
        scale = np.tile(found.size, 2)
        boxes = [{"tag": box.tag, "shares": (box.bbox / scale).tolist()} for box in found.boxes]
        return _json({"boxes": boxes})

    @server.get("/api/describe/{picture}")
    def describe(picture: str) -> Response:
        with turn:
            (found,) = index.model().describe(pictures.path(picture))
        return _json({"caption": found.caption})

    server.mount("/", StaticFiles(directory=PAGE, html=True))
    return server


def _json(content: dict[str, Any], status: int = 200) -> Response:
    return Response(json_line(content), status, media_type=JSONResponse.media_type)


def _jobs(index: PhotoIndex, now: Snapshot) -> list[str]:
    """What else the model can do. Searching by tags goes on even if its folder is gone."""
    try:
        saved = index.models.of(now.db).saved
    except TagimpError:
        return []
    return [job for job, part in PARTS.items() if part in saved]


def _card(photo: Photo) -> dict[str, Any]:
    """Tags go as pairs, since a script would reorder keys such as `2021`."""
    return photo._asdict() | {
        "keywords": [*photo.keywords.items()],
        "shows": [*photo.shows.items()],
    }


def _latest(index: PhotoIndex, filters: Filters, count: int) -> list[dict[str, Any]]:
    with index.snapshot() as now:
        query = "SELECT row FROM photos ORDER BY taken DESC"
        rows: np.ndarray = now.memo("latest", lambda: now.db.integers(query))
        rows = rows[filters.allowed(now)[rows]][:count]
        return [_card(now.photo(row)) for row in rows.tolist()]
