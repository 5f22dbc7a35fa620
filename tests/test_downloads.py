"""Downloads, against a server on loopback."""

import gzip
import hashlib
import shutil
from pathlib import Path

import pytest
import yaml

from helpers import run
from loopback import zipped
from slantlab.embeddings.sources.synthetic import write_embeddings
from slantlab.errors import InputError
from slantlab.io.origins import Download
from slantlab.pipeline.config import load_config
from slantlab.pipeline.stages import fetch as stage

CONTENT = b"0123456789" * 100_000
CHECKSUM = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture(autouse=True)
def _usual_file(server):
    server.files["data.zip"] = CONTENT


def fetch(server, link="data.zip", content="", **changes):
    entry = {
        "url": f"{server.url}/data.zip",
        "path": None,
        "sha256": CHECKSUM,
        "size": None,
        "token_variable": None,
    }
    stage.fetch(Path(link), "data", Download(**entry | changes), content)
    return Path(link).read_bytes()


def test_a_cut_transfer_is_retried_and_then_cached(server):
    server.cuts = 2
    assert fetch(server) == fetch(server, "another run") == CONTENT
    assert len(server.requests) == 3
    Path("usual").touch()
    assert Path("data.zip").stat().st_mode == Path("usual").stat().st_mode


@pytest.mark.parametrize(
    ("body", "cuts", "message"),
    [
        (None, 0, "the server answered 404"),
        (b"\n<!DOCTYPE html><p>Sign in", 0, "an HTML page or an error message arrived"),
        (CONTENT, 9, "cut short"),
        (b"other bytes", 0, f"its checksum is .*, not {CHECKSUM}"),
    ],
    ids=["dead link", "html", "cut", "checksum"],
)
def test_a_fault_names_the_file_and_the_way_out(server, body, cuts, message):
    server.files["data.zip"], server.cuts = body, cuts
    with pytest.raises(
        InputError, match=f"data.zip: .*{message}.*`downloads.data.path` to a local copy"
    ):
        fetch(server)
    assert not any(Path("cache").iterdir())


def test_a_transfer_resumes_for_as_long_as_it_gets_further(server):
    server.resumes, server.cuts, server.cut_after = True, 99, 2**17
    assert fetch(server) == CONTENT
    assert (len(server.requests), server.sent) == (8, len(CONTENT))


@pytest.mark.parametrize("meanwhile", ["nothing", "a new version", "damage"])
def test_a_later_run_goes_on_from_an_unfinished_transfer(server, monkeypatch, meanwhile):
    server.resumes, server.cuts, server.cut_after = True, 1, 2**19
    server.files["data.zip"] = CONTENT[::-1] if meanwhile == "a new version" else CONTENT
    monkeypatch.setattr("slantlab.io.transfer.TRIES", 1)
    with pytest.raises(InputError, match="a new run resumes it"):
        fetch(server)
    assert not [*Path("cache").glob("data*")]
    server.files["data.zip"], server.sent = CONTENT, 0
    if meanwhile == "damage":
        next(Path("cache").rglob("*.part")).write_bytes(bytes(2**19))
    assert fetch(server) == CONTENT
    assert (server.sent == len(CONTENT) - 2**19) == (meanwhile == "nothing")
    assert len([*Path("cache").iterdir()]) == 1


@pytest.mark.parametrize("first", [None, b"other bytes"])
def test_a_mirror_stands_in_but_never_gets_the_token(server, monkeypatch, first):
    monkeypatch.setenv("TOKEN", "hunter2")
    server.files = {"data.zip": first, "copy.zip": CONTENT}
    assert fetch(server, mirrors=[f"{server.url}/copy.zip"], token_variable="TOKEN") == CONTENT
    assert server.requests == [("/data.zip", "Bearer hunter2"), ("/copy.zip", None)]


def test_glove_has_two_addresses_unless_the_config_names_one():
    assert len(load_config({}).downloads["glove"].addresses) == 2
    own = load_config({"downloads": {"glove": {"url": "http://127.0.0.1:1/g.zip"}}})
    assert own.downloads["glove"].addresses == ["http://127.0.0.1:1/g.zip"]


@pytest.mark.parametrize(
    ("name", "content", "bad", "good"),
    [
        ("v.txt", "vectors", b"Too many requests\n", b"a 1 2\nb 3 4\n"),
        ("v.txt", "vectors", b"a 1 2\n", b"a 1 2\nb 3 4\n"),
        ("h.csv", "headlines", b"Not found", b"sentence,label\nx,1\n"),
        ("t.tsv", "", b'<?xml version="1.0"?>\n<Error/>', b"Q1\tP1\tQ2\n"),
        ("t.gz", "", gzip.compress(CONTENT)[:-9], gzip.compress(CONTENT)),
    ],
    ids=["error text", "shape", "no table", "error page", "cut archive"],
)
def test_without_a_checksum_only_what_can_be_read_is_kept(server, name, content, bad, good):
    given = {"url": f"{server.url}/{name}", "sha256": None, "shape": (2, 2), "content": content}
    server.files[name] = bad
    with pytest.raises(InputError, match=f"{name}: (cannot be read|an HTML page or an error)"):
        fetch(server, **given)
    assert not any(Path("cache").iterdir())
    server.files[name] = good
    assert fetch(server, **given) == good
    Path("data.zip").write_bytes(bad)  # in the cache, where 0.1.0 would have kept it
    assert fetch(server, "again", **given) == good


def test_a_wrong_size_in_the_config_does_not_cost_the_cached_file(server):
    server.files["data.zip"] = archive = zipped({"news.tsv": CONTENT})
    fetch(server, sha256=None)
    with pytest.raises(InputError, match="not the `size` of 7"):
        fetch(server, "again", sha256=None, size=7)
    assert Path("data.zip").read_bytes() == archive


def test_a_run_heals_after_its_cache_is_cleared(tmp_path, server):
    write_embeddings(tmp_path)
    server.files["v.txt"] = Path("reference.txt").read_bytes()
    sources = [{"name": "baike"}, {"name": "own", "vectors": "slanted.bin.gz"}]
    study = {"reference": "own", "sources": sources, "words": "words.yaml", "language": "spaced"}
    downloads = {"baike": {"url": f"{server.url}/v.txt", "shape": None}}
    Path("c.yaml").write_text(
        yaml.safe_dump({"run": "r", "downloads": downloads, "embeddings": study})
    )
    command = (
        (matrix := Path("results/r/embeddings/vectors/baike/matrix.npy")),
        "--configfile",
        "c.yaml",
    )
    run(tmp_path, *command)
    shutil.rmtree("cache")
    assert "Nothing to be done" in run(tmp_path, *command)
    matrix.unlink()
    run(tmp_path, *command)
    assert (len(server.requests), matrix.exists()) == (2, True)


def test_a_local_copy_is_verified_too(server):
    Path("copy").write_bytes(CONTENT)
    assert fetch(server, path="copy") == CONTENT
    with pytest.raises(InputError, match="checksum"):
        fetch(server, "again", path="copy", sha256="0" * 64)
    assert not server.requests


def test_an_archive_cannot_write_outside_its_folder(tmp_path):
    (inner := tmp_path / "a/b").mkdir(parents=True)
    Path("mind.zip").write_bytes(zipped({"../news.tsv": "news", "../../other": "x"}))
    stage.unpack_mind(Path("mind.zip"), [inner / "news.tsv"])
    assert {path for path in tmp_path.rglob("*") if path.is_file()} == {
        inner / "news.tsv",
        tmp_path / "mind.zip",
    }
