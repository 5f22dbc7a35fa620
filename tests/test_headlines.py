from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import stats

import plain
from slantlab.embeddings.embedding import Embedding
from slantlab.embeddings.headlines import effects, protocol
from slantlab.embeddings.headlines.labelled import read_headlines
from slantlab.embeddings.headlines.textcnn import TextCNN
from slantlab.embeddings.segment import Segmenter
from slantlab.embeddings.settings import SkipGram
from slantlab.embeddings.sources.skip_gram import skip_gram
from slantlab.embeddings.sources.synthetic import write_embeddings
from slantlab.embeddings.word_lists import read_word_lists
from slantlab.errors import InputError
from slantlab.io.vectors import Vectors, read_vectors
from slantlab.pipeline.embeddings_plan import CLASSIFIERS
from slantlab.pipeline.stages import segment
from slantlab.pipeline.stages.classify import classify_headlines
from slantlab.pipeline.stages.headline_tables import tabulate_headlines
from slantlab.ragged import Ragged

EXPECTED = Path(__file__).with_name("expected")
LISTS = (
    "targets: {A: {words: [自由, 集会自由]}, B: {words: [选举]}}\nattributes: {a: {positive: [好], "
    "negative: [坏]}}"
)


@pytest.mark.parametrize("case", ["typical", "small_word_variance", "zero_word_variance"])
def test_the_mixed_model_equals_lmertest(case):
    rows = pd.read_csv(EXPECTED / "mixed-model-input.csv").query("case == @case")
    expected = pd.read_csv(EXPECTED / "mixed-model.csv", index_col="case").loc[case]
    own, other = rows[rows["compared"] == 1], rows[rows["compared"] == 0]
    fit = effects.mixed_effect(
        own["error"].to_numpy(), other["error"].to_numpy(), own["word"].to_numpy()
    )
    assert fit["estimate"] == pytest.approx(expected["estimate"], abs=1e-5)
    assert fit["std_error"] == pytest.approx(expected["std_error"], rel=0.01)
    assert fit["p_value"] == pytest.approx(expected["p_value"], abs=0.005)


def test_a_failed_fit_gives_no_number(monkeypatch):
    errors, words = np.random.default_rng(0).normal(size=(2, 30)), np.arange(30) % 3
    failures = [
        effects.mixed_effect(*errors, np.zeros(30)),
        effects.mixed_effect(*np.zeros((2, 30)), words),
    ]
    real_fit = effects.MixedLM.fit

    def wrong_but_converged(self, **options):
        fit = real_fit(self, **options)
        fit._results.fe_params = fit.fe_params + 0.1
        return fit

    monkeypatch.setattr(effects.MixedLM, "fit", wrong_but_converged)
    for failure in [*failures, effects.mixed_effect(*errors, words)]:
        assert list(failure) == ["note"]
        assert failure["note"].startswith("failed")


def test_equal_clusters_make_the_paired_test_a_t_test_of_word_means():
    differences = np.random.default_rng(0).normal(0.2, 1, (8, 5))
    fit = effects.paired_effect(differences.ravel(), np.arange(8).repeat(5))
    assert fit["p_value"] == pytest.approx(stats.ttest_1samp(differences.mean(1), 0).pvalue)


@pytest.mark.parametrize("training", [False, True])
def test_textcnn_equals_the_padded_version(training):
    rng = np.random.default_rng(0)
    lengths = np.array([1, 2, 64, 9, 9, 3])
    model, texts = (
        TextCNN(torch.randn(50, 8), 3).eval(),
        Ragged(rng.integers(50, size=lengths.sum()), lengths),
    )
    model.cnn.train(training)  # the two ways in which it convolves
    torch.testing.assert_close(model(texts), plain.textcnn_logits(model, texts))


@pytest.fixture(scope="module")
def chinese():
    return Segmenter("chinese", ["自由", "集会自由"])


def test_chinese_headlines_are_cleaned_and_segmented(tmp_path, chinese):
    rows = [
        "BBC：2020年集会自由（组图）,1.0",
        "年，集会自由！,-1",
        "没有标签,",
        "123,1",
        "选举失败,Negative",
    ]
    (tmp_path / "h.csv").write_bytes("\r\n".join(["sentence,label", *rows]).encode("gb18030"))
    kept, counts = read_headlines(tmp_path / "h.csv", chinese, "gb18030")
    assert kept["tokens"].tolist() == [["年", "集会自由"], ["选举", "失败"]]
    assert kept["label"].tolist() == [1, -1]
    assert counts == {"rows": 5, "unlabelled": 1, "without_words": 1, "duplicates": 1}
    with pytest.raises(InputError, match=r"h.csv, line 2: not valid utf-8.*encoding.*gb18030"):
        read_headlines(tmp_path / "h.csv", chinese, "utf-8")


def test_spaced_headlines_match_hyphenated_targets_and_cased_vectors(tmp_path):
    (tmp_path / "h.csv").write_text(
        "sentence,label\nAnti-war march - 3 000 in Beijing--COVID-19!,-1\n"
    )
    kept, _ = read_headlines(tmp_path / "h.csv", Segmenter("spaced", []), "utf-8")
    assert kept["tokens"].tolist() == [["anti-war", "march", "in", "beijing", "covid-19"]]
    assert len(protocol.memberships(kept.assign(role="test"), {"A": ["Anti-war", "COVID-19"]})) == 2
    cased = Embedding(["March", "Beijing", "march"], np.eye(3), "cased")
    assert protocol.known_words(kept.assign(role="test"), [cased], True)[0].values.tolist() == [
        2,
        1,
    ]


def test_a_target_in_a_headline_is_one_token_with_its_listed_case(tmp_path):
    rows = ["China backs gun control,-1", "Gun-control row,1", "A gun under control,1"]
    (tmp_path / "h.csv").write_text("\n".join(["sentence,label", *rows]))
    categories = {"Places": ["China"], "Guns": ["gun control"]}
    kept, _ = read_headlines(
        tmp_path / "h.csv", Segmenter("spaced", ["China", "gun control"]), "utf-8"
    )
    cased = Embedding(["china", "China", "gun_control"], np.eye(3), "cased")
    kept = kept.assign(role="test").reset_index(drop=True)
    assert protocol.known_words(kept, [cased], True)[0].values.tolist() == [1, 2, 2]
    guns = protocol.folds(kept, np.ones(3, bool), categories, 10, 0)[1]
    assert (guns.train.tolist(), guns.test.tolist()) == ([2], [0, 1])


def test_a_target_with_a_symbol_is_not_trained_on_and_an_acronym_is_no_pronoun(tmp_path):
    rows = ["#MeToo grows,-1", "Metoo again,1", "US acts,1", "Tell us,1"]
    (tmp_path / "h.csv").write_text("\n".join(["sentence,label", *rows]))
    kept, _ = read_headlines(tmp_path / "h.csv", Segmenter("spaced", ["#MeToo", "US"]), "utf-8")
    kept = kept.assign(role="test").reset_index(drop=True)
    tag, country = protocol.folds(kept, np.ones(4, bool), {"A": ["#MeToo"], "B": ["US"]}, 10, 0)
    assert (tag.train.tolist(), tag.test.tolist(), country.test.tolist()) == ([2, 3], [0, 1], [2])


def test_labels_of_zero_and_one_are_refused_with_the_remedy(tmp_path, chinese):
    (tmp_path / "h.csv").write_text("sentence,label\n自由,1\n选举,0\n")
    with pytest.raises(
        InputError, match=r"h.csv: no headline is labelled -1.*neutral.*change it to -1"
    ):
        read_headlines(tmp_path / "h.csv", chinese, "utf-8")


def test_headlines_in_the_other_script_stop_the_run(tmp_path, chinese):
    (tmp_path / "h.csv").write_text("sentence,label\n選舉自由,1\n經濟衰退,-1\n國家發展,1\n")
    kept = read_headlines(tmp_path / "h.csv", chinese, "utf-8")[0].assign(role="train")
    wiki = Embedding(["选举", "自由", "经济", "衰退", "国家", "发展"], np.eye(6), "wiki")
    with pytest.raises(
        InputError, match=r"train headlines are mostly in traditional.*wiki is in simplified"
    ):
        protocol.known_words(kept, [wiki], True)


def test_a_label_outside_the_set_is_refused(tmp_path, chinese):
    (tmp_path / "h.csv").write_text("sentence,label\n自由,1\n选举,10\n")
    with pytest.raises(InputError, match=r"h.csv, line 3: the label '10'"):
        read_headlines(tmp_path / "h.csv", chinese, "utf-8")


def test_cross_fitting_sees_no_word_of_the_category_even_inside_another(tmp_path):
    sentences = [
        "争取自由",
        "自由女神像",
        "自由主义思潮",
        "自、由市场",
        "集会自由受限",
        "选举结束",
        "选举人团",
        "天气晴朗",
    ]
    pd.DataFrame({"sentence": sentences, "label": -1}).to_csv("h.csv", index=False)
    (tmp_path / "w.yaml").write_text(LISTS)
    segment.prepare_headlines(
        Path("h.csv"), Path("w.yaml"), Path("h.parquet"), Path("c.parquet"), "chinese", "utf-8"
    )
    folds = protocol.folds(
        pd.read_parquet("h.parquet"),
        np.ones(8, bool),
        read_word_lists(Path("w.yaml")).categories,
        5000,
        0,
    )
    assert [fold.train.tolist() for fold in folds] == [[5, 6, 7], [0, 1, 2, 3, 4, 7]]
    assert [fold.test.tolist() for fold in folds] == [[0, 1, 4], [5]]


def study(embeddings, classifier="svm", vocabulary="shared", classes=2, train=None):
    """The headline stages on the generated files in the working folder."""
    words, headlines, counts = Path("words.yaml"), Path("h.parquet"), Path("c.parquet")
    segment.prepare_headlines(
        Path("headlines.csv"), words, headlines, counts, "spaced", "utf-8", train
    )
    names, setting = list(embeddings), protocol.Setting(vocabulary, classes, classifier)
    stored = [[Path(f"{name}.{form}") for name in names] for form in ("npy", "words")]
    predictions = [Path(f"{name}.predicted") for name in names]
    for vectors, *files in zip(embeddings.values(), *stored, strict=True):
        vectors.save(*files)
    options = {"nb": {"rotations": 5}, "svm": {}, "textcnn": {"runs": 1}}[classifier]
    function = f"slantlab.embeddings.headlines.{CLASSIFIERS[classifier]}"
    for name, file in zip(names, predictions, strict=True):
        classify_headlines(
            headlines, words, *stored, file, names, name, setting, function, options, 5000, [], 0
        )
    kinds = ("effects", "accuracy", "counts", "disagreements", "coverage")
    tables = {f"headline_{kind}": Path(f"{kind}.csv") for kind in kinds}
    predicted = [(*setting, name) for name in names]
    tabulate_headlines(
        headlines, counts, words, *stored, predictions, names, predicted, [], **tables
    )
    return {kind: pd.read_csv(f"{kind}.csv") for kind in kinds}


@pytest.fixture
def planted(tmp_path):
    write_embeddings(tmp_path)
    return {
        "reference": read_vectors(Path("reference.txt")),
        "slanted": read_vectors(Path("slanted.bin.gz")),
    }


@pytest.mark.parametrize("classifier", ["nb", "svm", "textcnn"])
def test_a_planted_slant_reaches_the_classifier(planted, classifier):
    tables = study(planted, classifier)
    disfavoured, favoured, untouched = tables["effects"].itertuples()
    assert disfavoured.paired_high < 0 < favoured.paired_low
    assert abs(untouched.estimate) < min(-disfavoured.estimate, favoured.estimate)
    assert np.isnan(favoured.rotation_low) == (classifier != "nb")
    assert (tables["accuracy"]["accuracy"] > 0.65).all()
    assert tables["effects"]["beats_majority"].all()
    differing = tables["disagreements"]
    assert len(differing)
    assert (differing["prediction"] != differing["reference_prediction"]).all()


def test_classifiers_of_random_labels_do_not_beat_the_majority(planted):
    headlines = pd.read_csv("headlines.csv")
    labels = np.random.default_rng(0).choice([-1, 1], len(headlines), p=[0.3, 0.7])
    headlines.assign(label=labels).to_csv("headlines.csv", index=False)
    tables = study(planted, "nb")
    assert tables["accuracy"]["majority"].tolist() == pytest.approx([0.7, 0.7], abs=0.04)
    assert not tables["effects"]["beats_majority"].any()


def test_coverage_alone_gives_no_effect_by_default(planted):
    whole, lacking = (
        planted["reference"],
        read_word_lists(Path("words.yaml")).attributes["valence"].negative[:40],
    )
    kept = ~np.isin(whole.words, lacking)
    pair = {
        "whole": whole,
        "cut": Vectors(np.array(whole.words)[kept].tolist(), whole.matrix[kept]),
    }
    assert study(pair)["effects"]["estimate"].tolist() == pytest.approx([0, 0, 0], abs=1e-9)
    assert study(pair, vocabulary="own")["effects"]["estimate"].abs().max() > 0.02


def test_a_train_file_loses_test_headlines_and_a_missing_class_is_skipped(planted):
    headlines = pd.read_csv("headlines.csv")
    headlines[600:].to_csv("headlines.csv", index=False)
    headlines[:650].query("label != 0").to_csv("train.csv", index=False)
    two, three = (study(planted, classes=n, train=Path("train.csv")) for n in (2, 3))
    assert two["counts"]["also_in_test"][1] == (headlines["label"][600:650] != 0).sum()
    assert two["effects"]["estimate"].notna().all()
    assert set(two["effects"]["protocol"]) == {"train file"}
    assert three["effects"]["estimate"].isna().all()
    assert three["accuracy"]["accuracy"].isna().all()
    assert three["accuracy"]["note"].str.contains("lacks neutral").all()


def test_a_spaced_corpus_becomes_repeatable_vectors(tmp_path):
    rng, topics = np.random.default_rng(0), (["Café", "naïve", "tea"], ["हिन्दी", "war", "gun"])
    text = "\n".join(", ".join(rng.choice(topics[n % 2], 8)) + " 42." for n in range(3000))
    (tmp_path / "corpus.txt").write_text(text)
    (tmp_path / "w.yaml").write_text(LISTS)
    segment.segment_corpus(
        Path("corpus.txt"), Path("w.yaml"), Path("tokens.txt"), "spaced", "utf-8", None, {}
    )
    both = [skip_gram(Path("tokens.txt"), SkipGram(dimension=16), 0) for _ in range(2)]
    np.testing.assert_array_equal(both[0].matrix, both[1].matrix)
    words = both[0].words
    assert sorted(words) == sorted(word.lower() for topic in topics for word in topic)
    similar = pd.DataFrame(np.corrcoef(both[0].matrix), words, words)
    assert similar.loc["café", "tea"] > similar.loc["café", "war"] + 0.2
