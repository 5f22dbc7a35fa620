"""The manual's example of a user's own recommender, through the workflow and out again."""

import shutil
from pathlib import Path
from textwrap import indent
from types import SimpleNamespace

import numpy as np
import pytest
import torch
import yaml
from safetensors.numpy import load_file

from helpers import code_blocks, edited, jobs, slantlab
from slantlab import InputError, load
from slantlab.news.formats.mind import read_news
from slantlab.news.models.own import own_recommender
from slantlab.nn.device import pick
from slantlab.nn.sequences import Sequences
from slantlab.pipeline.config import load_config
from slantlab.ragged import Ragged
from studies import Study

EXAMPLE, BY_LENGTH = code_blocks("adding-a-model.md", "python")
CONFIG = yaml.safe_load(code_blocks("adding-a-model.md", "yaml")[0])["news"]
CONFIG["models"] += ["nrms"]
BAGS = {"bag/0", "tuned_bag/0", "fair_bag/0"}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("own"))
    (study.folder / "beside").mkdir()
    (study.folder / "beside/first.py").write_text("from beside.second import SCALE\n")
    (study.folder / "beside/second.py").write_text("SCALE = 1\n")
    (study.folder / "bag.py").write_text("import beside.first\n" + EXAMPLE)
    assert len(study.trains(**CONFIG)) == 4
    return study


def test_it_is_in_the_tables_and_its_frozen_words_stay(study):
    assert set(study.table("news_accuracy").dropna()["model"]) == {"random", *CONFIG["models"]}
    start = load_file(study.results / "news/data/words.safetensors")["words"]
    for name, frozen in (("bag", True), ("fair_bag", True), ("tuned_bag", False)):
        weights = load_file(study.results / f"news/models/{name}/0/weights.safetensors")
        words = weights["recommender.words.vectors"]
        assert (words == start[: len(words)]).all() == frozen


def test_editing_it_retrains_it_alone(study):
    def pending():
        return jobs(study.run("-n", **CONFIG))[1]

    with edited(study.folder / "bag.py", "class Bag", "# A comment.\nclass Bag"):
        assert pending() == set()
    with edited(study.folder / "beside/second.py", "1", "2"):
        assert pending() == BAGS
    with edited(
        study.folder / "bag.py", "text.owners, text.count)", "text.owners, text.count) * 2"
    ):
        assert pending() == BAGS
        alone = CONFIG | {"models": ["bag"]}
        assert study.trains("results/tiny/news/tickets/bag/0.json", **alone) == {"train/bag/0"}
    assert study.trains(**CONFIG) == set()


def test_an_edit_during_a_run_stops_it(tmp_path):
    """The file edits itself once it has been planned: when the first training imports it."""
    study = Study(tmp_path)
    edit = (
        "import sys\nif 'job.py' in sys.argv[0]:\n    open(__file__, 'a').write('EDITED = 1\\n')\n"
    )
    Path("bag.py").write_text(edit + EXAMPLE)
    tickets = [f"results/tiny/news/tickets/{name}/0.json" for name in ("bag", "tuned_bag")]
    assert "was edited during the run" in study.run(*tickets, "--cores", 1, ok=False, **CONFIG)


def test_two_models_keep_their_own_neighbours():
    for name in "ab":
        Path(name).mkdir()
        Path(name, "beside.py").write_text(f"NAME = '{name}'")
        Path(name, "bag.py").write_text(f"{EXAMPLE}\nimport beside\nBag.name = beside.NAME")
    assert [own_recommender(Path(name, "bag.py")).name for name in "ab"] == ["a", "b"]


def test_it_loads_only_with_its_file(study):
    shutil.copytree(study.results / "news/models/fair_bag/0", "model")
    with pytest.raises(InputError, match="`bag` is not a built-in model; name its Python file"):
        load("model")
    Path("bag.py").write_text(EXAMPLE)
    news = read_news([study.folder / "mind/dev/news.tsv"])
    assert load("model", code="bag.py").recommend(news[:3], news)["score"].nunique() == 10
    files = (
        "--news",
        study.folder / "mind",
        "--histories",
        study.folder / "mind/dev/behaviors.tsv",
    )
    assert (
        slantlab("recommend", "model", "--code", "bag.py", *files, "--out", "o.csv").exit_code == 0
    )
    Path("bag.py").write_text(EXAMPLE.replace("text.count)", "text.count).tanh()"))
    with pytest.raises(InputError, match="gives other scores than it did in training"):
        load("model", code="bag.py")
    Path("bag.py").write_text(EXAMPLE.replace("self.pool", "self.other"))
    with pytest.raises(InputError, match=r"weights do not fit bag\.py"):
        load("model", code="bag.py")


@pytest.mark.parametrize(
    ("old", "new", "settings", "message"),
    [
        ("", "", {"freeze_words": "perhaps"}, "freeze_words: Input should be a valid boolean"),
        ("", "", {"freeze_word": True}, "did you mean `freeze_words`"),
        ("def encode_users", "def encode_user", {}, "Bag lacks `encode_users`"),
        ("(Recommender)", "", {}, "must define one subclass of Recommender, but has 0"),
        ("    class Settings", '    reads = ("body",)\n    class Settings', {}, "`reads` must be"),
    ],
)
def test_a_fault_in_it_stops_the_run_at_the_config(old, new, settings, message):
    Path("bag.py").write_text(EXAMPLE.replace(old, new))
    with pytest.raises(InputError, match=message):
        load_config({"news": {"data": "synthetic", "settings": settings} | CONFIG})


def test_a_module_for_padded_batches_sees_each_history_whole_and_in_order():
    names = {"torch": torch, "pick": pick}
    exec("def encode(self, table, histories):\n" + indent(BY_LENGTH, "    "), names)
    last_less_first = SimpleNamespace(module=lambda block: block[:, -1] - block[:, 0])
    histories = Sequences(Ragged(np.array([1, 3, 2, 9, 0, 5, 4, 8]), np.array([2, 1, 3, 2])))
    users = names["encode"](last_less_first, torch.arange(10.0)[:, None], histories)
    assert users.flatten().tolist() == [2, 0, -4, 4]
