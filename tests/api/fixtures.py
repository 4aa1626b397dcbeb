"""The fixtures that the tests of the API and of the commands share."""

import pytest

from tagimp import PhotoIndex
from tests.api import colours
from tests.api.colours import photo


@pytest.fixture(autouse=True)
def own_index(tmp_path, monkeypatch):
    """Keep the user's index out of the tests."""
    monkeypatch.setenv("TAGIMP_INDEX", str(tmp_path / "index"))


@pytest.fixture
def model(tmp_path, monkeypatch):
    """The colour model's folder, which also stands in for the model that ships."""
    colours.install(monkeypatch.setattr)
    colours.calls.clear()
    folder = colours.save(tmp_path / "model")
    monkeypatch.setattr("tagimp.api.model.SHIPPED", folder)
    monkeypatch.setattr("tagimp.api.index.rescoring.SHIPPED", folder)
    return folder


@pytest.fixture
def album(tmp_path):
    folder = tmp_path.resolve() / "album"
    photo(folder / "dog.jpg", date="2020-03-01T10:00", dog=7, grass=1)
    photo(folder / "walk.jpg", date="2021-05-31T23:59", dog=4, person=3, grass=1)
    photo(folder / "trip/portrait.jpg", date="2021-06-01T00:00", person=7, dog=1)
    photo(folder / "trip/street.jpg", date="2022-01-01", traffic_light=5, person=3)
    photo(folder / "trip 2/wolf.jpg", date="2023-01-01", wolf=6, grass=2)
    return folder


@pytest.fixture
def index(model, album):
    """The default index, of the album."""
    photos = PhotoIndex()
    photos.update(album)
    colours.calls.clear()
    return photos


def names(matches):
    return [match.image for match in matches]
