"""`tagimp serve`."""

import socket
from typing import Annotated

from typer import Option

from tagimp.app.options import AsJson, IndexFolder, ModelFolder
from tagimp.app.output import print_json
from tagimp.errors import TagimpError

LOOPBACK = "127.0.0.1"


def serve(
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="0 takes a free one.")] = 8765,
    index: IndexFolder = None,
    model: ModelFolder = None,
    as_json: AsJson = False,
) -> None:
    """Serve the search page, to this machine only."""
    import uvicorn

    from tagimp.api.index.photo_index import PhotoIndex
    from tagimp.app.server.routes import make_server

    photos = PhotoIndex(index, model)
    count = len(photos)
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        reason = str(error.strerror).partition(" (")[0].lower()
        raise TagimpError(f"cannot serve on port {port}: {reason}; choose another --port") from None
    with listener:
        url = f"http://{LOOPBACK}:{listener.getsockname()[1]}/"
        if as_json:
            print_json({"url": url, "photos": count})
        else:
            print(f"Serving {count} photos at {url} until Ctrl-C", flush=True)
        uvicorn.Server(uvicorn.Config(make_server(photos), log_level="warning")).run([listener])
