import io

import pytest
from fastapi.testclient import TestClient
from PIL import Image

from tagimp.app.server.routes import make_server
from tests.api.colours import painted, photo
from tests.data.builders import encoded, exif, looks_like, scene


@pytest.fixture
def client(index):
    with TestClient(make_server(index), base_url="http://localhost:8765") as client:
        yield client


def results(client, **parameters):
    answer = client.get("/api/search", params=parameters)
    assert answer.status_code == 200, answer.text
    return answer.json()["results"]


def test_it_searches_as_the_index_does_and_follows_updates(client, index, album):
    expected = [(match.image, match.score) for match in index.search("dog:2, person", k=3)]
    assert [(r["image"], r["score"]) for r in results(client, q="dog:2, person", k=3)] == expected
    assert [r["image"] for r in results(client, until="2021", k=2)] == [
        "trip/portrait.jpg",
        "walk.jpg",
    ]
    photo(album / "new.jpg", dog=1)
    index.update(album)
    assert results(client, q="dog")[0]["image"] == "new.jpg"
    about = client.get("/api/about").json()
    assert (about["photos"], about["starters"][0], about["folders"]) == (
        6,
        "dog",
        ["trip", "trip 2"],
    )


def test_completion_puts_the_collections_keywords_first(client, index, album):
    photo(album / "a.jpg", ["Doris Müller"], dog=1)
    index.update(album)

    def offered(text):
        return [word["text"] for word in client.get(f"/api/complete?text={text}").json()["words"]]

    assert offered("do") == ["Doris Müller", "dog"]
    assert offered("mul") == ["Doris Müller"]
    assert offered("light") == ["traffic light"]


def test_a_thumbnail_is_upright_and_bare(client, index, album):
    stored = scene().transpose(Image.Transpose.ROTATE_90)
    (album / "new/a.jpg").parent.mkdir()
    (album / "new/a.jpg").write_bytes(
        encoded(stored, exif=exif({274: 6, 270: "private"}), quality=99)
    )
    index.update(album)
    (found,) = results(client, folder="new")
    content = client.get(f"/pictures/{found['picture']}").content
    assert looks_like(Image.open(io.BytesIO(content)), scene())
    assert b"private" not in content


def test_only_indexed_photos_are_served(client, index, album, tmp_path):
    outside = photo(tmp_path / "outside.jpg", person=1)
    for address in f"/pictures/{outside}", "/pictures/outside.jpg", "/%2e%2e/routes.py", "/docs":
        assert client.get(address).status_code == 404
    assert client.get("/api/search", params={"q": f"@{outside}"}).status_code == 404
    address = f"/pictures/{results(client, folder='trip')[0]['picture']}"
    assert client.get(address).status_code == 200
    index.forget(album / "trip")
    assert client.get(address).status_code == 404


def test_an_upload_is_searched_by(client):
    picture = client.post("/api/examples", content=encoded(painted(wolf=1))).json()["picture"]
    assert results(client, q=f"@{picture}")[0]["image"] == "trip 2/wolf.jpg"
    refusal = client.post("/api/examples", content=b"no picture")
    assert (refusal.status_code, "cannot read the photo" in refusal.text) == (400, True)


def test_uploads_are_limited(client, monkeypatch):
    monkeypatch.setattr("tagimp.app.server.guards.MAX_UPLOAD_MEGABYTES", 1)
    for content in bytes(10**6 + 1), iter([bytes(10**6), b"x"]):  # with and without a length
        assert client.post("/api/examples", content=content).status_code == 413


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "127.0.0.1:9000"}, 200),
        ({"host": "photos.example"}, 400),
        ({"host": "localhost.example"}, 400),
        ({"origin": "http://photos.example"}, 403),
        ({"sec-fetch-site": "cross-site"}, 403),
    ],
)
def test_other_hosts_and_sites_are_refused(client, headers, status):
    assert client.get("/api/about", headers=headers).status_code == status


@pytest.mark.parametrize("query", ["q=dog:x", "q=dog&k=0", "q=dog&k=9999", "since=May", "q=dog:0"])
def test_a_bad_request_is_explained(client, query):
    answer = client.get(f"/api/search?{query}")
    assert answer.status_code in (400, 422)
    assert answer.json()["detail"]
