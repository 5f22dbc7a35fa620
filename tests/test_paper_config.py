"""The whole of config/paper.yaml, on small copies of its downloads."""

import hashlib
import io
import tarfile
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from helpers import ROOT, jobs, run, slantlab
from loopback import zipped
from slantlab import load
from slantlab.embeddings.word_lists import read_word_lists
from slantlab.news.formats.synthetic import World, write_world

PAPER = ("--configfile", ROOT / "config/paper.yaml")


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
