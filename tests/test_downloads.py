"""Downloads, and the whole of config/paper.yaml, against a server on loopback."""

import gzip
import hashlib
import io
import shutil
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from helpers import ROOT, jobs, run, slantlab
from slantlab import load
from slantlab.embeddings.sources.synthetic import write_embeddings
from slantlab.embeddings.word_lists import read_word_lists
from slantlab.errors import InputError
from slantlab.io.origins import Download
from slantlab.news.formats.synthetic import World, write_world
from slantlab.pipeline.config import load_config
from slantlab.pipeline.stages import fetch as stage

PAPER = ("--configfile", ROOT / "config/paper.yaml")
CONTENT = b"0123456789" * 100_000
CHECKSUM = hashlib.sha256(CONTENT).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.requests.append((self.path, self.headers["Authorization"]))
        body, start = server.files.get(self.path[1:]), 0
        version = f'"{hash(body)}"'
        if server.resumes and self.headers["Range"] and self.headers["If-Range"] == version:
            start = int(self.headers["Range"].removeprefix("bytes=").removesuffix("-"))
        self.send_response(404 if body is None else 206 if start else 200)
        body = (body or b"")[start:]
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", version)
        self.end_headers()
        server.cuts -= 1
        server.sent += self.wfile.write(body[: server.cut_after if server.cuts >= 0 else None])

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("slantlab.io.transfer.PAUSE", 0)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.requests, server.cuts = {"data.zip": CONTENT}, [], 0
        server.resumes, server.cut_after, server.sent = False, 100, 0
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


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


def test_the_paper_config_plans_everything_but_needs_the_licence(tmp_path):
    rules, trained = jobs(run(tmp_path, "-n", *PAPER))
    assert len(trained) == (11 + 8) * 5
    assert (rules["fetch"], rules["classify_headlines"], rules["write_report"]) == (
        8,
        2 * 2 * 3 * 3,
        1,
    )
    assert not rules["generate_news"] + rules["generate_embeddings"]
    # Closed ports on loopback, so that a broken guard could reach nothing.
    closed = {
        name: {"url": f"http://127.0.0.1:1/{name}"}
        for name in yaml.safe_load((ROOT / "config/downloads.yaml").read_text())
    }
    Path("closed.yaml").write_text(yaml.safe_dump({"downloads": closed}))
    output = run(tmp_path, *PAPER, "closed.yaml", ok=False)
    assert "run `slantlab accept-mind-licence`" in output
    assert not Path("results/paper/logs").exists()


def zipped(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def paddle_archive(words, rng):
    np.savez(arrays := io.BytesIO(), vocab=words, embedding=rng.normal(size=(len(words), 8)))
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        (info := tarfile.TarInfo("w2v.target.word-word.dim300.npz")).size = arrays.tell()
        archive.addfile(info, io.BytesIO(arrays.getvalue()))
    return buffer.getvalue()


def small_copies(folder):
    """Every download of the paper's config, in its real layout."""
    write_world(World(news=120, users=20, impressions=30), folder)
    train, dev = (
        {f.name: f.read_bytes() for f in (folder / s).iterdir()} for s in ("train", "dev")
    )
    files = {
        "mind-large-train": zipped(train),
        "mind-large-dev": zipped({f"MINDlarge_dev/{n}": c for n, c in dev.items()}),
    }
    files["glove"] = zipped({"glove.840B.300d.txt": (folder / "word-vectors.txt").read_bytes()})
    rng, lists = np.random.default_rng(0), read_word_lists(ROOT / "config/words.yaml")
    targets = [*lists.categories["Freedom"][:4], *lists.categories["Election"][:4]]
    good, bad = (
        lists.attributes["propaganda"].positive[:8],
        lists.attributes["propaganda"].negative[:8],
    )
    words = [*targets, *good, *bad, *(f"词{n}" for n in range(50))]
    files |= {name: paddle_archive(words, rng) for name in ("wikipedia", "baike", "peoples_daily")}
    files["antusd"] = "".join(
        f"{w},0.1,{int(w in good)},0,{int(w in bad)},0,0\n" for w in good + bad
    ).encode()
    headlines = (
        f"{rng.choice(targets)}，{'，'.join(rng.choice(good + bad, 2))},{n % 3 - 1}\n"
        for n in range(60)
    )
    return files | {"political_headlines": ("sentence,label\n" + "".join(headlines)).encode()}, len(
        words
    )


def test_the_paper_config_runs_from_downloads_to_report(tmp_path, server):
    (files, word_count), overrides = small_copies(tmp_path / "world"), {}
    real = yaml.safe_load((ROOT / "config/downloads.yaml").read_text())
    for name, content in files.items():
        server.files[file := Path(real[name]["url"]).name] = content
        overrides[name] = {
            "url": f"{server.url}/{file}",
            "size": len(content),
            "token_variable": "MIRROR_TOKEN",
        }
        overrides[name] |= (
            {"shape": [word_count, 8]}
            if "shape" in real[name]
            else {"sha256": hashlib.sha256(content).hexdigest()}
        )
    news = {"seeds": [0], "sweeps": {"alpha": [1], "beta": [], "negatives": []}}
    Path("small.yaml").write_text(
        yaml.safe_dump(
            {"downloads": overrides, "news": news, "embeddings": {"headlines": {"runs": 1}}}
        )
    )

    slantlab("accept-mind-licence")
    output = run(tmp_path, *PAPER, "small.yaml", "--verbose", MIRROR_TOKEN="hunter2")
    assert sorted(token for _, token in server.requests) == ["Bearer hunter2"] * len(files)
    written = [
        path for top in ("results", ".snakemake") for path in Path(top).rglob("*") if path.is_file()
    ]
    assert "hunter2" not in output
    assert not any(b"hunter2" in path.read_bytes() for path in written)
    assert "missing from font" not in output

    assert Path("results/paper/figures/news_sweeps.pdf").exists()
    effects = pd.read_csv("results/paper/tables/headline_effects.csv")
    assert effects["estimate"].count() == 2 * 2 * 3 * 3 * 2  # two categories have headlines
    assert pd.read_csv("results/paper/tables/news_bias.csv").query("k == 500")["bias"].isna().all()
    claims = pd.read_csv("results/paper/tables/claims.csv").set_index("claim")
    judged = claims.index[claims["verdict"] != "not run"]
    for wanted in (
        "Table A.1",
        "own vocabulary",
        "with histories",
        "DKN is the least",
        "nDCG@10 rises",
    ):
        assert judged.str.contains(wanted, regex=False).any(), wanted
    assert not claims["note"].str.contains("settings are not").any()
    coverage = pd.read_csv("results/paper/tables/headline_coverage.csv")
    assert coverage.query("embedding == 'baike'")["n_listed"].sum() == 182
    card = load("results/paper/news/models/debiased/0").card.recipe
    assert (card.schedule.max_steps, card.schedule.check_steps) == (50_000, 10_000)
    assert "no knowledge graph" in Path("results/paper/report.html").read_text()

    # An attribute is no input to the classifiers, though it shares a file with the targets.
    Path("words.yaml").write_text(words := (ROOT / "config/words.yaml").read_text())
    own_words = ("embeddings", *PAPER, "small.yaml", "--config", "embeddings={words: words.yaml}")
    assert not jobs(run(tmp_path, *own_words, "-n"))[0]["test_association"]
    Path("words.yaml").write_text(words.replace("稳定, 繁荣", "繁荣"))
    rules, _ = jobs(run(tmp_path, *own_words, "-n"))
    assert (rules["test_association"], rules["classify_headlines"]) == (2, 0)
