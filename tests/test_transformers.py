"""Word vectors from a transformer."""

from pathlib import Path

import numpy as np
import pytest
import torch
import transformers

from helpers import tiny_classifier
from slantlab import InputError, compare
from slantlab.embeddings.sources import transformer
from slantlab.io.hub import find_model

WORDS = [*"abcdefgh", "good", "bad", "gun", "##s", "control"]


def test_a_word_is_the_mean_of_its_pieces_over_all_layers():
    tiny_classifier("bert", "BertModel", words=WORDS)
    bert = transformer.encode_words(
        find_model("bert"), ["guns", "自由", "gun_control", "a"], "bert"
    )
    assert bert.words == ["guns", "gun_control", "a"]
    tokenizer, model = (
        kind.from_pretrained("bert")
        for kind in (transformers.AutoTokenizer, transformers.AutoModel)
    )
    for text, vector in zip(["guns", "gun control", "a"], bert.matrix, strict=True):
        layers = model(
            **tokenizer(text, return_tensors="pt"), output_hidden_states=True
        ).hidden_states
        np.testing.assert_allclose(
            vector, torch.cat(layers)[:, 1:-1].mean((0, 1)).detach(), atol=1e-5
        )


def test_a_model_gets_the_commonest_words_in_their_order_and_those_needed(monkeypatch):
    monkeypatch.setattr(transformer, "MOST_FREQUENT", 2)
    assert transformer.model_words([[*"abcde"]], []) == ["a", "d"]  # in no order of frequency
    monkeypatch.setattr(transformer, "runs_by_frequency", lambda words: True)
    assert transformer.model_words([["the", "of", "and"]], ["The"]) == ["The", "the", "of"]
    lenders = [["the", "of", "rare", "rarer"], ["the", "and", "odd"]]
    assert transformer.model_words(lenders, ["new", "rarer"]) == [
        "the",
        "of",
        "and",
        "rarer",
        "new",
    ]


@pytest.mark.parametrize("line", ["{}", "{}\t7", "   7 {}", '1,"{}",0.5'])
def test_a_list_of_frequent_words_may_have_counts(line):
    Path("f.txt").write_text("\r\n".join(map(line.format, ["the", "covid-19", "的"])), "utf-8")
    assert transformer.read_frequent_words(Path("f.txt")) == ["the", "covid-19", "的"]


def test_two_models_take_their_vocabulary_from_a_list():
    for seed, name in enumerate(["one", "two"]):
        tiny_classifier(name, "BertModel", seed, WORDS)
    poles = {"positive": ["good"], "negative": ["bad"]}
    words = {"targets": {"A": {"words": ["gun", "guns"]}}, "attributes": {"tone": poles}}
    with pytest.raises(InputError, match="give --frequent-words"):
        compare("one", "two", words)
    Path("frequent.txt").write_text("".join(f"{word}\t7\r\n" for word in "abcdefgh"))
    row = compare("one", "two", words, frequent_words="frequent.txt").iloc[0]
    assert (row["embedding"], row["n_words"]) == ("one", 2)
    assert row["difference"]
    assert not compare("one", "one", words, frequent_words="frequent.txt")["difference"].item()
    with pytest.raises(InputError, match=r"no file or folder vectors.txt"):
        compare("one", "vectors.txt", words)
