"""A trained model on its own, starting from those that 0.1.0 stored."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from safetensors.torch import load_file, save_file

from helpers import RELEASED, TRAINED, assert_recommends_as_the_workflow, slantlab
from slantlab import InputError, load
from slantlab.news.formats.mind import read_news

RUN, MIND = RELEASED / "tiny", RELEASED / "mind"
NEWS = read_news(sorted(MIND.glob("*/news.tsv")))
READ, OFFERED = NEWS[:5], NEWS[100:120]


def old(name):
    return RUN / f"news/models/{name}/0"


@pytest.fixture
def migrated():
    load(old("nrms")).save("model")
    return Path("model")


def scores(model, history=READ, candidates=OFFERED, **options):
    return model.recommend(history, candidates, 1000, **options).set_index("news_id")["score"]


@pytest.mark.parametrize("name", [*TRAINED, "no_decomposition"])
def test_format_1_loads_in_place_and_travels_once_migrated(name):
    assert_recommends_as_the_workflow(old(name), MIND, RUN, name)
    load(old(name)).save("migrated")
    pd.testing.assert_series_equal(
        *(scores(load(folder), user_id="U3") for folder in ("migrated", old(name))), rtol=0, atol=0
    )
    kept = [each.sum().item() for each in load_file("migrated/weights.safetensors").values()]
    for tensor in load_file(old(name) / "weights.safetensors").values():
        assert pytest.approx(tensor.sum().item(), abs=1e-5) in kept


def test_a_folder_says_what_it_is_without_an_import_path():
    load(old("stabilised")).save("model")
    card = json.loads(Path("model/model.json").read_text())
    assert (card["recipe"]["architecture"], card["recipe"]["objective"]) == ("nrms", "stabilised")
    assert (card["format"], card["recipe"]["settings"]["width"]) == (2, 8)
    behaviors = pd.read_csv(MIND / "train/behaviors.tsv", sep="\t", header=None)
    facts = [card["trained_on"][key] for key in ("news", "users", "impressions", "clicks")]
    assert facts == [150, behaviors[1].nunique(), 120, behaviors[4].str.count("-1").sum()]
    for file in Path("model").iterdir():
        assert b"slantlab.news" not in file.read_bytes()
    assert "users" not in pd.read_parquet("model/vocabulary.parquet")


@pytest.mark.parametrize("name", ["nrms", "ebnr", "dkn", "naml", "lstur", "kred"])
def test_unseen_news_are_scored_by_what_the_model_knows_of_them(name):
    model = load(old(name))
    unknown = {"WikidataId": "Q-new", "Type": "X", "OccurrenceOffsets": [], "SurfaceForms": []}
    unseen = OFFERED.assign(
        news_id="new " + OFFERED["news_id"],
        title=OFFERED["title"] + " unheardof",
        abstract_entities=json.dumps([unknown]),
    )
    found = scores(model, candidates=unseen, user_id="a stranger")
    assert found.nunique() > 15
    np.testing.assert_allclose(found["new " + scores(model).index], scores(model), atol=1e-6)
    blank = pd.DataFrame(dict.fromkeys(["news_id", *model.columns], ("",))).assign(title="xyzzy")
    assert np.isfinite(scores(model, blank, blank)).all()
    assert np.isfinite(scores(model, pd.DataFrame())).all()


def test_the_last_50_rows_of_a_history_count_repeats_included():
    model = load(old("ebnr"))
    long = NEWS.iloc[np.arange(80) % 7]
    assert scores(model, long).equals(scores(model, long[30:]))
    assert not scores(model, long[:2]).equals(scores(model, long[:2][::-1]))
    nrms = load(old("nrms"))
    assert scores(nrms, long).equals(scores(nrms, pd.concat([NEWS[20:40], long[30:]])))
    assert not np.allclose(scores(nrms, long), scores(nrms, long[31:]), rtol=1e-6, atol=0)


def test_only_lstur_remembers_a_user():
    for name, remembers in (("lstur", True), ("nrms", False)):
        model = load(old(name))
        same = [scores(model, user_id=f"U{n}").equals(scores(model)) for n in range(10)]
        assert all(same) != remembers


def test_the_result_keeps_the_callers_ids_and_holds_read_news_too():
    candidates = NEWS[:8].assign(news_id=range(8)).set_axis([7] * 8)
    best = load(old("nrms")).recommend(candidates[:3], candidates, k=20)
    assert sorted(best["news_id"]) == list(range(8))
    assert best["score"].is_monotonic_decreasing
    assert len(load(old("nrms")).recommend(READ, OFFERED)) == 10
    assert load(old("nrms")).recommend(READ, OFFERED[:0]).empty


def test_a_request_that_cannot_be_scored_rightly_is_refused():
    with pytest.raises(InputError, match="candidates: this model reads the column `abstract`"):
        scores(load(old("naml")), candidates=OFFERED.drop(columns="abstract"))
    with pytest.raises(InputError, match="news N100 is listed twice"):
        scores(load(old("nrms")), candidates=NEWS.query("news_id == 'N100'").iloc[[0, 0]])


def test_titles_in_another_language_get_a_warning(caplog):
    scores(load(old("nrms")), READ[:0], OFFERED.assign(title="Die Sonne scheint someone"))
    assert "knows only 25% of the words" in caplog.text


def test_the_command_orders_a_history_by_its_times():
    clicks = pd.DataFrame({"user_id": "007", "news_id": READ["news_id"]})
    times = [f"2019-11-{day} 08:00:00" for day in range(10, 15)]
    NEWS[["news_id", "title"]].to_csv("news.csv", index=False)
    for histories in (
        clicks,
        clicks.assign(time=times)[::-1],
        clicks.assign(time=range(8, 13))[::-1],
    ):
        histories.to_csv("clicks.csv", index=False)
        files = ("--news", "news.csv", "--histories", "clicks.csv", "--out", "top.csv")
        slantlab("recommend", old("ebnr"), *files, "--k", 3)
        top, expected = (
            pd.read_csv("top.csv", dtype={"user_id": str}),
            scores(load(old("ebnr")), READ, NEWS),
        )
        assert top.drop(columns="score").to_numpy().tolist() == [
            ["007", news, rank] for rank, news in enumerate(expected.index[:3], 1)
        ]
        np.testing.assert_allclose(top["score"], expected[:3], atol=1e-6)
    clicks.assign(time="01/02/2024").to_csv("clicks.csv", index=False)
    message = slantlab("recommend", old("ebnr"), *files).output
    assert "line 2: the date '01/02/2024' could have its day or its month first" in message


def rewrite_header(folder, **changes):
    card = json.loads((folder / "model.json").read_text()) | changes
    weights = folder / "weights.safetensors"
    save_file(load_file(weights), weights, {"slantlab": json.dumps(card)})


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: rewrite_header(folder, format=3), "stored in format 3.*upgrade slantlab"),
        (lambda folder: (folder / "vocabulary.parquet").unlink(), "lacks its vocabulary.parquet"),
        (lambda folder: (folder / "weights.safetensors").unlink(), "not a model's folder"),
        (lambda folder: (folder / "weights.safetensors").write_text("x"), "damaged"),
        (lambda folder: (folder / "model.json").write_text("{"), "damaged"),
        (lambda folder: (folder / "model.json").write_text('{"format": 2}'), "was it edited"),
    ],
)
def test_a_folder_that_cannot_be_read_says_why(migrated, damage, message):
    damage(migrated)
    with pytest.raises(InputError, match=message):
        load(migrated)


def test_format_1_never_imports_the_path_that_it_names():
    shutil.copytree(RUN / "news", "news")
    weights = Path("news/models/nrms/0/weights.safetensors")
    header = {"format": 1, "architecture": "os.abort", "seed": 0, "size": {}, "schedule": {}}
    save_file(load_file(weights), weights, {"slantlab": json.dumps(header | {"options": {}})})
    with pytest.raises(InputError, match=r"os\.abort was added to slantlab 0\.1\.0 by hand"):
        load(weights.parent)


def test_format_1_away_from_its_run_says_how_to_migrate(migrated):
    shutil.copytree(old("nrms"), "a/b/c/copy")
    with pytest.raises(InputError, match="needs its run's news/data/"):
        load("a/b/c/copy")
    with pytest.raises(InputError, match="already holds a model"):
        load(old("dkn")).save(migrated)
