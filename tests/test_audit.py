import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from helpers import slantlab
from slantlab.news.formats.list_table import read_lists
from slantlab.news.pools import Pool

MARKUP = "<script>alert(1)</script> $x^{$"


@pytest.fixture
def given():
    """A pool, and 40 users' lists of 120 that lean negative."""
    rng = np.random.default_rng(0)
    pool = pd.DataFrame(
        {"news_id": [f"{n:04}" for n in range(1000)], "title": MARKUP, "category": MARKUP}
    )
    pool["sentiment"] = rng.uniform(-1, 1, 1000).round(3)
    pool.to_csv("pool.csv", index=False)
    lists = pd.concat(
        pool.assign(
            user_id=f"=user{n}", score=rng.normal(size=1000) - 0.4 * pool["sentiment"]
        ).nlargest(120, "score")
        for n in range(40)
    )
    lists[["user_id", "news_id", "score"]].sample(frac=1, random_state=0).to_csv(
        "lists.csv", index=False
    )
    return pool, lists


def test_an_audit_gives_the_defined_numbers_without_torch(given):
    pool, lists = given
    lists.groupby("user_id").head(3)[["user_id", "news_id"]].to_csv("clicks.csv", index=False)
    Path(MARKUP[:8] + ".csv").write_text(Path("lists.csv").read_text())
    command = [
        MARKUP[:8] + ".csv",
        "--news",
        "pool.csv",
        "--histories",
        "clicks.csv",
        "--rerank",
        "--out",
        "out",
    ]
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "slantlab", "audit", *command],
        capture_output=True,
        text=True,
        check=True,
    )
    assert " pandas\n" in done.stderr
    assert " torch\n" not in done.stderr
    assert f"1,000 news, with a mean sentiment of {pool['sentiment'].mean():+.4f}" in done.stderr

    bias = pd.read_csv("out/bias.csv", index_col="k")
    assert bias.index.tolist() == [10, 50, 100]
    gaps = (
        lists.groupby("user_id").head(50).groupby("user_id")["sentiment"].mean()
        - pool["sentiment"].mean()
    )
    assert bias.loc[50, ["bias", "user_bias"]].tolist() == pytest.approx(
        [gaps.mean(), gaps.abs().mean()]
    )
    assert bias.loc[50, "bias_high"] - bias.loc[50, "bias"] == pytest.approx(
        2.0227 * gaps.sem(), rel=1e-4
    )
    assert "<script" not in Path("out/report.html").read_text()

    assert Path("out/reranked.csv").read_text().splitlines()[1].startswith("'=user")
    assert (
        slantlab("audit", "out/reranked.csv", "--news", "pool.csv", "--out", "again").exit_code == 0
    )
    again = pd.read_csv("again/bias.csv", index_col="k")
    assert abs(again.loc[10, "bias"]) < 0.2 * abs(bias.loc[10, "bias"])
    assert pd.read_csv("out/too_short.csv").query("k == 100")["user_id"].nunique() == 40


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("Total,,,0.5", "a row of totals"),
        ("new,Title,,4", "`sentiment` must be on a scale of -1 to 1"),
    ],
)
def test_a_bad_pool_names_its_line(given, row, message):
    with Path("pool.csv").open("a") as file:
        file.write(row)
    assert (
        f"line 1002: {message}"
        in slantlab("audit", "lists.csv", "--news", "pool.csv", "--out", "out").output
    )


def test_tied_scores_ignore_the_order_of_rows(given):
    tied, pool = given[1].assign(score=1), Pool(pd.Index(given[0]["news_id"]))
    found = []
    for rows in (tied, tied[::-1]):
        rows.to_csv("tied.csv")
        lists = read_lists(Path("tied.csv"), pool, "utf-8")[0]
        found.append(
            lists.news.take(lists.keys["user_id"].astype("str").argsort().to_numpy()).values
        )
    np.testing.assert_array_equal(*found)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("user_id,news_id,rank\nu,0001,1\nu,1,2\n", "line 3: news 1 is not in the pool"),
        ("user_id,news_id,rank\nu,0001,1\nu,0001,2\n", "line 3: user u is given news 0001 twice"),
        ("user_id,news_id,rank\nu,0001,1\nu,0002,1.000\n", "line 3: the rank 1.000 is ambiguous"),
        ("user_id,news_id\nu,0001\n", "needs a column `rank` or `score`"),
    ],
)
def test_bad_lists_leave_no_output(given, rows, message):
    Path("lists.csv").write_text(rows)
    result = slantlab("audit", "lists.csv", "--news", "pool.csv", "--out", "out")
    assert result.exit_code == 1
    assert message in result.output
    assert not Path("out").exists()


def audit_into(folder, *flags):
    return slantlab("audit", "lists.csv", "--news", "pool.csv", "--out", folder, *flags)


@pytest.mark.parametrize("written_by", ["this version", "0.1.0"])
def test_an_audit_replaces_an_earlier_one_and_leaves_other_files(given, written_by):
    audit_into("out", "--rerank")
    if written_by == "0.1.0":
        for new in ("*.json", "*measures.csv", "*cost.csv", "topics.csv", "*.tex", "*.md"):
            for path in Path("out").glob(new):
                path.unlink()
        Path("out/report.html").write_text('<p class="note">slantlab 0.1.0</p>')
    Path("out/figures/mine.png").write_text("mine")
    assert audit_into("out").exit_code == 0
    assert {path.name for path in Path("out").glob("*.csv")} == {
        "bias.csv",
        "measures.csv",
        "topics.csv",
    }
    assert Path("out/figures/mine.png").read_text() == "mine"


def test_an_audit_neither_deletes_nor_overwrites_a_file_of_the_users(given):
    Path("out").mkdir()
    Path("out/reranked.csv").write_text("mine")
    assert audit_into("out").exit_code == 0
    assert "reranked.csv is not as an audit wrote it" in audit_into("out", "--rerank").output
    assert Path("out/reranked.csv").read_text() == "mine"
    Path("out/bias.csv").write_text("annotated")
    assert "bias.csv is not as an audit wrote it" in audit_into("out").output
    assert Path("out/bias.csv").read_text() == "annotated"


def test_an_audit_keeps_the_earlier_output_that_it_reads(given):
    audit_into("out", "--rerank")
    done = slantlab("audit", "out/reranked.csv", "--news", "pool.csv", "--out", "out")
    assert "reranked.csv is also an input" in done.output
    assert Path("out/reranked.csv").exists()
