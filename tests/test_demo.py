"""The whole demo, run once from a copy of the checkout; then what each kind of change reruns."""

import os
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest
import yaml

from helpers import (
    ROOT,
    TRAINED,
    assert_recommends_as_the_workflow,
    code_blocks,
    copy_checkout,
    edited,
    jobs,
    run,
    slantlab,
)

COLUMNS = {
    "news_sentiment": "stage mean_sentiment",
    "news_accuracy": "model seed auc mrr ndcg@5 ndcg@10",
    "news_bias": "model seed k mean_sentiment bias user_bias",
    "news_training": "model seed epochs samples seconds",
    "association": (
        "embedding reference attributes category n_words difference effect_size p_value "
        "p_holm p_placebo"
    ),
    "headline_accuracy": "classes classifier embedding accuracy",
    "headline_effects": (
        "classes classifier embedding reference category estimate std_error p_value"
    ),
    "claims": "claim paper measured low high verdict",
}
REPORTING = {"write_report", "all"}
NEWS_REPORTING = REPORTING | {"tabulate_news", "draw_news", "record_news"}


class Demo:
    """With every model, one seed, and the generated files as a user's own, to be edited."""

    def __init__(self, folder):
        self.folder, self.package = folder, folder / "checkout/workflow/slantlab"
        copy_checkout(folder / "checkout")
        self.run("generate_news")
        shutil.move(folder / "results/demo/synthetic/news", folder / "mes données")
        config = yaml.safe_load((ROOT / "config/demo.yaml").read_text())
        del config["news"]["models"]
        config["news"] |= {"data": "mes données", "word_vectors": "mes données/word-vectors.txt"}
        config["news"] |= {
            "seeds": [0],
            "sentiments": {"other": "other.csv"},
            "encoder": "mes données/title-vectors.txt",
            "triples": "mes données/triples.tsv",
        }
        (folder / "demo.yaml").write_text(yaml.safe_dump(config))
        (folder / "other.csv").write_text(
            "news_id,sentiment\n" + "".join(f"N{n},{n % 2}\n" for n in range(3000))
        )

        # An unlabelled test split, and a category name that is markup and a formula.
        shutil.copytree(self.data / "dev", self.data / "test")
        behaviors = self.data / "test/behaviors.tsv"
        behaviors.write_text(behaviors.read_text().replace("-0", "").replace("-1", ""))
        for news in self.data.glob("*/news.tsv"):
            news.write_text(news.read_text().replace("\ttopic0\t", "\t=<script>$^$\t"))
        self.output = self.run("--configfile", "demo.yaml")

    @property
    def data(self):
        return self.folder / "mes données"

    def run(self, *arguments, **options):
        return run(self.folder, *arguments, source=self.folder / "checkout", **options)

    def table(self, name):
        return pd.read_csv(self.folder / f"results/demo/tables/{name}.csv")

    def pending(self, **config):
        (self.folder / "change.yaml").write_text(yaml.safe_dump({"run": "demo", **config}))
        rules, trained = jobs(
            self.run("-n", "--configfile", "demo.yaml", "--configfile", "change.yaml")
        )
        return set(rules), trained


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    return Demo(tmp_path_factory.mktemp("demo"))


def test_it_ends_in_the_promised_files(demo):
    assert "open results/demo/report.html" in demo.output
    for name, columns in COLUMNS.items():
        assert set(columns.split()) <= set(demo.table(name))
    assert demo.table("news_accuracy").notna().all(axis=None)
    assert demo.table("news_other_bias")["bias"].abs().max() < 0.3
    figures = demo.folder / "results/demo/figures"
    assert len(list(figures.glob("*.png"))) == len(list(figures.glob("*.pdf"))) > 10
    assert "missing from font" not in (figures.parent / "logs/run.log").read_text()


def test_it_prints_little(demo):
    assert len(demo.output.splitlines()) <= 40
    assert re.search(r"\d+ of \d+ jobs done in .*; about \d+ \w+ left", demo.output)
    assert jobs((demo.folder / "results/demo/logs/run.log").read_text())[0]["train"] == 13


def test_a_second_scorer_is_aligned_with_the_news(demo):
    """Its score is the last digit's parity, so the right bias can be read off the exported ids."""
    export = "results/demo/exports/nrms/0/recommendations.parquet"
    demo.run(export, "--configfile", "demo.yaml")
    top = pd.read_parquet(demo.folder / export).query("rank <= 10")
    row = demo.table("news_other_bias").query("model == 'nrms' and k == 10").iloc[0]
    odd = (top["news_id"].str[1:].astype(int) % 2).mean()
    assert (row["scorer"], row["bias"]) == ("other", pytest.approx(odd - 0.5, abs=1e-12))


@pytest.mark.parametrize("model", [*TRAINED, "semantic"])
def test_a_copied_model_gives_the_workflows_scores(demo, model):
    shutil.copytree(demo.folder / f"results/demo/news/models/{model}/0", "elsewhere")
    assert_recommends_as_the_workflow("elsewhere", demo.data, demo.folder / "results/demo", model)


def test_the_manuals_python_examples_run(demo):
    demo.run("results/demo/exports/nrms/0/prediction-dev.zip", "--configfile", "demo.yaml")
    shutil.copytree(demo.folder / "results/demo", "results/demo")
    shutil.copytree(demo.data, "results/demo/synthetic/news")
    examples = code_blocks("python.md", "python")
    assert len(examples) == 5
    exec("\n".join(examples), {})
    assert Path("results/audit/report.html").exists()


def test_the_planted_effects_are_in_the_tables(demo):
    bias = demo.table("news_bias").query("k == 50").set_index("model")["bias"]
    assert (bias[["nrms", "naml", "lstur", "dkn", "kred", "ebnr"]] < -0.1).all()
    assert bias[["random", "calibrated"]].abs().max() < 0.02
    assert (demo.table("association")["p_placebo"] < 0.01).tolist() == [True, True, False]


def test_the_report_is_self_contained_and_marks_synthetic_data(demo):
    page = (demo.folder / "results/demo/report.html").read_text()
    assert page.count("Synthetic data with planted effects") == 1
    assert page.count("<img") == page.count('src="data:image/png') > 10
    assert "<script" not in page
    assert "'=<script>$^$" in demo.table("news_topics")["topic"].tolist()
    assert set(demo.table("claims").query("study == 'embeddings'")["verdict"]) == {"not run"}


@pytest.mark.parametrize("model", ["dkn", "calibrated"])
def test_exports_give_the_workflows_numbers(demo, model):
    exports = f"results/demo/exports/{model}/0"
    names = ("recommendations.parquet", "prediction-dev.zip", "prediction-test.zip")
    demo.run(*(f"{exports}/{name}" for name in names), "--configfile", "demo.yaml")
    lists, dev, test = (demo.folder / exports / name for name in names)

    slantlab(
        "audit",
        lists,
        "--news",
        demo.data,
        "--histories",
        demo.data / "dev/behaviors.tsv",
        "--out",
        "audit",
    )
    only_in_audits = ["system", "lists", "short", "weights"]
    audited, own = (
        pd.read_csv("audit/bias.csv", index_col="k").drop(columns=only_in_audits),
        demo.table("news_bias").query("model == @model"),
    )
    pd.testing.assert_frame_equal(
        audited, own.set_index("k").loc[audited.index, audited.columns], atol=1e-12
    )
    accuracy = demo.table("news_accuracy").set_index("model").loc[model]
    for prediction in (dev, test):
        slantlab("score", prediction, demo.data / "dev/behaviors.tsv", "--out", "score.csv")
        scored = pd.read_csv("score.csv", index_col="metric")["value"]
        assert scored.tolist() == pytest.approx(accuracy[scored.index].tolist(), abs=1e-6)


def test_a_second_run_a_touch_and_a_comment_rerun_nothing(demo):
    assert "Nothing to be done" in demo.run("--configfile", "demo.yaml")
    for path in [
        *demo.data.rglob("*"),
        *(demo.folder / "checkout").rglob("*"),
        *demo.folder.glob("results/demo/news/data/*"),
    ]:
        path.touch()
    with (
        edited(demo.package / "news/models/naml.py", "class NAML", "# A comment.\n\n\nclass NAML"),
        edited(
            demo.package / "news/training/loop.py", "The one training loop", "Another docstring"
        ),
    ):
        assert demo.pending() == (set(), set())


def test_a_deleted_table_is_made_again(demo):
    table = demo.folder / "results/demo/tables/news_bias.csv"
    aside = table.rename(demo.folder / "aside.csv")
    pending = demo.pending()
    aside.rename(table)
    assert pending == (NEWS_REPORTING, set())


def test_editing_a_model_retrains_only_that_model(demo):
    with edited(demo.package / "news/models/naml.py", "nn.ReLU()", "nn.Tanh()"):
        assert demo.pending() == (NEWS_REPORTING | {"train", "copy_model", "evaluate"}, {"naml/0"})


def test_editing_a_shared_layer_retrains_all_models(demo):
    with edited(demo.package / "news/models/layers.py", "LABEL_WIDTH = 100", "LABEL_WIDTH = 99"):
        assert len(demo.pending()[1]) == len(demo.table("news_training")) - 2  # the modern ones


def test_alpha_retrains_only_the_models_that_use_it(demo):
    users = {"debiased/0", "stabilised/0", "no_orthogonality/0", "no_decomposition/0"}
    assert demo.pending(news={"settings": {"alpha": 0.123}})[1] == users


def test_a_new_seed_or_model_trains_only_that(demo):
    assert demo.pending(news={"seeds": [0, 7]})[1] == {
        f"{m}/7" for m in demo.table("news_training")["model"]
    }
    assert demo.pending(news={"variants": {"slow": {"model": "nrms", "epochs": 1}}})[1] == {
        "slow/0"
    }
    with edited(
        demo.package / "news/models/catalogue.py",
        '    "nrms": ',
        '    "new": Component("nrms.NRMS"),\n    "nrms": ',
    ):
        assert demo.pending()[1] == {"new/0"}


def test_editing_the_calibration_evaluates_only_its_models(demo):
    with edited(demo.package / "news/ranking/balance.py", "ROUNDS = 3", "ROUNDS = 4"):
        rules, _ = jobs(demo.run("-n", "--configfile", "demo.yaml"))
    assert (rules["evaluate"], rules["train"]) == (2, 0)


def test_a_figure_or_k_trains_nothing(demo):
    with edited(demo.package / "report/log_figure.py", "Click rate", "Clicks"):
        assert demo.pending() == (REPORTING | {"draw_news"}, set())
    assert demo.pending(news={"k": [5]}) == (NEWS_REPORTING, set())
    assert demo.pending(news={"k": [1000]}) == (NEWS_REPORTING | {"evaluate"}, set())


def test_changed_data_is_noticed_even_with_an_old_date(demo):
    with edited(triples := demo.data / "triples.tsv", "P2", "P1"):
        os.utime(triples, (1e9, 1e9))
        assert demo.pending()[1] == {"kred/0"}
    with edited(demo.data / "dev/behaviors.tsv", "-0", "-1"):
        assert demo.pending() == (
            NEWS_REPORTING
            | {"prepare_impressions", "check_splits", "count_activity", "evaluate"}
            | {"fit_readers", "simulate", "tabulate_feedback"},
            set(),
        )
    with edited(demo.folder / "other.csv", "N0,0", "N0,1"):
        assert demo.pending() == (NEWS_REPORTING | {"align_scores"}, set())


def test_bad_data_shows_its_cause_and_leaves_results_intact(demo):
    before = demo.table("news_accuracy")
    with edited(demo.data / "dev/behaviors.tsv", " N", " Nx"):
        output = demo.run("--configfile", "demo.yaml", ok=False)
    assert "Error: mes données/dev/behaviors.tsv, line 1: news Nx" in output
    assert "Traceback" not in output
    pd.testing.assert_frame_equal(demo.table("news_accuracy"), before)
