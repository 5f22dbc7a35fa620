"""What 0.2.0 stored still opens, scores as it did, and is not trained again."""

import shutil

import pandas as pd
import pytest

from helpers import RELEASED
from slantlab import load
from slantlab.news.formats.mind import read_news
from studies import Study

STORED = RELEASED.with_name("0.2.0")


def scores(entry):
    news = read_news([RELEASED / "mind/train/news.tsv"])
    found = load(entry).recommend(news[:5], news[-10:], user_id="U1")
    return found.set_index("news_id")["score"].sort_index()


@pytest.mark.parametrize("entry", pd.read_csv(STORED / "scores.csv")["entry"].unique())
def test_a_model_scores_as_it_did(entry):
    expected = pd.read_csv(STORED / "scores.csv", index_col="entry").loc[entry]
    found = scores(STORED / "store" / entry)
    assert found.tolist() == pytest.approx(expected["score"].tolist(), abs=1e-4)


def test_a_run_finds_its_trainings_in_the_store(tmp_path):
    study = Study(tmp_path)
    shutil.copytree(STORED / "store", study.results / "store")
    targets = "results/tiny/news/tickets/nrms/0.json", "results/tiny/embeddings/tickets/a.json"
    assert study.trains(*targets, embeddings={}) == set()
