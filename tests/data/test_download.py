import hashlib
import io
import json
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from tagimp.data import download
from tagimp.data.coco import read_coco
from tagimp.errors import TagimpError
from tests.data.builders import encoded, scene

CAPTIONS = {
    "images": [{"id": 1, "file_name": "a.jpg"}],
    "annotations": [{"image_id": 1, "caption": "Four colours."}],
}
CONTENTS = {
    "annotations": {"annotations/captions_val2017.json": json.dumps(CAPTIONS)},
    "val2017": {"val2017/": "", "val2017/a.jpg": encoded(scene()), "val2017/../../stray": "x"},
}


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.fixture
def served(tmp_path, monkeypatch):
    """What a local server sends for each path. It announces the true length of each."""
    files = {f"/{name}": zipped(content) for name, content in CONTENTS.items()}
    lengths = {path: len(data) for path, data in files.items()}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path not in files:
                self.send_error(404)
                return
            self.send_response(200)
            self.send_header("Content-Length", str(lengths[self.path]))
            self.end_headers()
            self.wfile.write(files[self.path])

    archives = {p[1:]: (p[1:], hashlib.sha256(data).hexdigest()) for p, data in files.items()}
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        monkeypatch.setenv("TAGIMP_CACHE", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(download, "BASE_URL", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setattr(download, "ARCHIVES", archives)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield files
        server.shutdown()


def kept(folder):
    return sorted(p.name for p in folder.rglob("*") if p.is_file() and p.suffix != ".lock")


def test_it_downloads_once_and_unpacks_only_the_data(served, tmp_path):
    root = download.download_coco()
    served.clear()
    assert download.download_coco() == root
    assert read_coco(root).paths[0].read_bytes() == encoded(scene())
    assert kept(tmp_path) == ["a.jpg", "captions_val2017.json"]


@pytest.mark.parametrize(
    ("fault", "message"), [("cut", "checksum"), ("changed", "checksum"), ("gone", "Not Found")]
)
def test_a_failure_leaves_nothing_half_written(served, tmp_path, fault, message):
    good = served.pop("/val2017")
    if fault != "gone":
        served["/val2017"] = good[:100] if fault == "cut" else good[::-1]
    with pytest.raises(TagimpError, match=f"val2017.*{message}"):
        download.download_coco()
    assert kept(tmp_path) == ["captions_val2017.json"]
    served["/val2017"] = good
    assert read_coco(download.download_coco()).has_pixels


def test_a_small_disk_and_an_unknown_part(served, monkeypatch):
    monkeypatch.setattr(download.shutil, "disk_usage", lambda _: SimpleNamespace(free=10))
    with pytest.raises(TagimpError, match="GB free"):
        download.download_coco()
    with pytest.raises(TagimpError, match="no part 'test'"):
        download.download_coco(["test"])
