import csv
import io
import os
import socket
import subprocess
import sys

import pytest

from tagimp import TagimpError
from tests.api.colours import photo


def test_index_counts_and_forgets(tagimp, model, album):
    (album / "empty.jpg").touch()
    ran = tagimp("index", album, "--json", "--exclude", "trip 2")
    assert ran.json == [{"added": 4, "updated": 0, "unchanged": 0, "removed": 0, "skipped": 1}]
    assert ran.err == "Skipped empty.jpg: the file is empty\n"
    assert tagimp("index", album).out == "1 added, 0 updated, 4 unchanged, 0 removed, 1 skipped\n"
    assert tagimp("index", album, "--forget", "--json").json[0]["removed"] == 5
    assert tagimp("search", "dog") == (False, "", "No photo fits dog\n")


def test_the_default_index_is_among_the_users_data(tagimp, model, album, tmp_path, monkeypatch):
    monkeypatch.delenv("TAGIMP_INDEX")
    monkeypatch.setattr("platformdirs.user_data_path", lambda name: tmp_path / "data" / name)
    tagimp("index", album)
    assert tagimp("search", "dog", "--index", tmp_path / "data/tagimp/index").out


def test_search_prints_paths_or_scores_or_json(tagimp, index, album):
    assert (
        tagimp("search", "dog:3,", "grass", "-k", 2).out == f"{album}/dog.jpg\n{album}/walk.jpg\n"
    )
    assert tagimp("search", "dog", "-k", 1, "--scores").out == f"0.990\t{album}/dog.jpg\n"
    why = tagimp("search", "dog, grass", "-k", 1, "--why").out
    assert why.endswith("dog.jpg\tdog 0.99 (pixels), grass 0.14 (pixels)\n")
    (line,) = tagimp("search", "person", "--image", album / "walk.jpg", "--json").json
    assert line["query"] == f"person, @{album}/walk.jpg"
    assert set(line["results"][0]) == {"image", "score", "path", "why"}
    filtered = tagimp("search", "dog", "--folder", "trip", "--until", "2021", "--min-score", 0.1)
    assert filtered.out == f"{album}/trip/portrait.jpg\n"


def test_a_file_of_queries_goes_on_past_a_bad_one(tagimp, index, tmp_path):
    file = tmp_path / "queries.txt"
    file.write_bytes(b"\xef\xbb\xbfdog\r\n\r\n# people\r\nperson:x\r\n person:2, dog \r\n")
    ran = tagimp("search", "--queries", file, "-k", 1, "--json")
    assert ran.failed
    assert f"{file}, line 4: cannot read the query" in ran.err
    found = {line["query"]: line["results"] for line in ran._replace(failed=False).json}
    assert {query: [each["image"] for each in results] for query, results in found.items()} == {
        "dog": ["dog.jpg"],
        "person:x": [],
        "person:2, dog": ["trip/portrait.jpg"],
    }


def test_queries_may_be_a_spreadsheets_cells(tagimp, index, tmp_path):
    (file := tmp_path / "queries.csv").write_text(""""dog:3, ""grass"":1"\n"dog:3","grass"\n""")
    expected = tagimp("search", "dog:3, grass", "--json").json[0]["results"]
    found = tagimp("search", "--queries", file, "--json").json
    assert [line["results"] for line in found] == [expected] * 2


def imports_and_output(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "tagimp.app", *arguments]
    ran = subprocess.run(command, capture_output=True, check=True)
    imported = {line.split("|")[-1].strip() for line in ran.stderr.decode().splitlines()}
    assert "numpy" in imported
    return imported, ran.stdout


def test_known_words_and_unchanged_photos_import_nothing_heavy(index, model, album):
    photo(album / os.fsdecode(b"caf\xe9.jpg"), ["Anna"], dog=1)
    index.update(album)
    heavy = {"torch", "scipy", "spacy", "nltk", "fastapi", "hydra", "rich"}
    imported, output = imports_and_output("search", "dog, Anna", "-k1")
    assert not imported & {*heavy, "PIL"}
    assert output == os.fsencode(album) + b"/caf\xe9.jpg\n"
    imported, output = imports_and_output("index", album, "--model", model)
    assert not imported & heavy
    assert b"6 unchanged" in output


def test_rank_and_tag_in_each_format(tagimp, model, tmp_path):
    path = photo(tmp_path / "a/x.jpg", ["=1+1", "dog"], dog=1)
    assert tagimp("rank", path.parent) == (False, "x.jpg\tdog 1.000, =1+1 0.020\n", "")
    tags = [{"tag": "dog", "importance": 1.0}, {"tag": "=1+1", "importance": 0.02}]
    assert tagimp("rank", path.parent, "--json").json == [{"image": "x.jpg", "tags": tags}]
    assert tagimp("tag", path, "-k", 1, "--json").json == [{"image": str(path), "tags": tags[:1]}]
    rows = [["image", "tag", "importance"], ["x.jpg", "dog", "1.0"], ["x.jpg", "'=1+1", "0.02"]]
    assert list(csv.reader(io.StringIO(tagimp("rank", path.parent, "--format", "csv").out))) == rows
    tagimp("tag", path.parent, "-k", 1, "-o", tmp_path / "tags.csv")
    assert list(csv.reader((tmp_path / "tags.csv").read_text().splitlines())) == rows[:2]


def test_adobe_files_are_numbered_when_one_is_too_small(tagimp, model, album, monkeypatch):
    assert tagimp("rank", album, "--format", "adobe").out.startswith("Filename,Title,Keywords\r\n")
    monkeypatch.setattr("tagimp.api.adobe.MAX_ROWS", 4)
    assert "2 files; name them with --output" in tagimp("rank", album, "--format", "adobe").err
    tagimp("rank", album, "--format", "adobe", "-o", album.parent / "up.csv")
    files = sorted(album.parent.glob("up*"))
    assert [(f.name, f.read_text().count("\n")) for f in files] == [
        ("up_1.csv", 4),
        ("up_2.csv", 3),
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["index", "nowhere"], "nowhere does not exist"),
        (["index", ".", "--index", "dog.jpg/index"], "Not a directory"),
        (["index", ".", "--model", "trip"], "trip is not a model"),
        (["search"], "give either a query"),
        (["search", "dog", "--index", "trip"], "there is no index in trip"),
        (["search", "--queries", "dog.jpg"], "not UTF-8"),
        (["search", "--image", "trip"], "cannot read trip"),
        (["rank", ".", "-o", "dog.jpg"], "dog.jpg already exists"),
        (["rank", ".", "--json", "--format", "csv"], "not both"),
        (["tag", "dog.jpg", "cat.jpg"], "cat.jpg does not exist"),
        (["serve", "--index", "trip"], "there is no index"),
    ],
)
def test_a_mistake_is_one_line(tagimp, index, album, monkeypatch, arguments, cause):
    monkeypatch.chdir(album)
    ran = tagimp(*arguments)
    assert (ran.failed, ran.out, ran.err.count("\n")) == (True, "", 1)
    assert ran.err.startswith("error: ")
    assert cause in ran.err


def test_a_port_in_use_is_named(tagimp, index):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "already in use" in tagimp("serve", "--port", taken.getsockname()[1]).err


@pytest.mark.parametrize("command", ["train", "evaluate"])
def test_hydra_gets_its_arguments(command):
    arguments = [sys.executable, "-m", "tagimp.app", command, "seed=7", "--cfg", "job"]
    assert "seed: 7\n" in subprocess.run(arguments, capture_output=True, text=True).stdout


def test_download_goes_on_past_a_model_that_it_cannot_fetch(tagimp, model, monkeypatch):
    def fetches(settings):
        def refuse():
            raise TagimpError("colours is not on this machine")

        yield str(settings["name"]), refuse if settings["name"] == ["colours"] else list

    monkeypatch.setattr("tagimp.app.download._backbone_fetches", fetches)
    ran = tagimp("download")
    assert ran.failed
    assert ran.err.endswith("not on this machine\nerror: 1 of 5 models could not be fetched\n")
    assert {"WordNet 3.0", "en_core_web_sm", "resnet18.a1_in1k"} < set(ran.out.splitlines())
