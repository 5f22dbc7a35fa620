"""What the report says of hand-worked tables."""

import numpy as np
import pandas as pd

from slantlab.report.embeddings_findings import association_findings, headline_findings

PAIR = {"embedding": "ours", "reference": "wiki"}
ASSOCIATION = pd.DataFrame(
    [
        ("A", "negative", -0.1, 0.001, 0.2, "", ""),
        ("B", "positive", -0.1, 0.03, 0.3, "", "thin: 3 usable words"),
        ("C", None, 0.3, 0.4, 0.012, "more positive", ""),
        ("D", "positive", np.nan, np.nan, np.nan, "", "thin, not tested"),
    ],
    columns=["category", "expect", "difference", "p_value", "p_corrected", "finding", "note"],
).assign(
    **PAIR,
    attributes="tone",
    test="p_placebo",
    effect_size=0.8,
    n_missing_attributes=0,
    n_blocks=np.nan,
    n_placebos=1000,
)
RESAMPLED = ASSOCIATION.assign(
    test="p_resampled", resampled_difference=0.03, resampled_low=0.01, resampled_high=0.05
)
EFFECTS = pd.DataFrame(
    [
        ("svm", "A", -0.2, 0.01, np.nan, np.nan, True),
        ("svm", "B", -0.2, 0.06, np.nan, np.nan, True),
        ("svm", "C", 0.2, 0.01, np.nan, np.nan, True),
        ("nb", "A", -0.2, 0.01, -0.3, 0.1, True),
        ("nb", "C", 0.2, 0.01, 0.1, 0.3, True),
        ("textcnn", "B", 0.5, 0.001, np.nan, np.nan, False),
    ],
    columns=[
        *("classifier", "category", "paired_estimate", "paired_p_holm"),
        *("rotation_low", "rotation_high", "beats_majority"),
    ],
).assign(**PAIR, classes=2, vocabulary="shared", protocol="cross-fit")


def test_a_finding_rests_on_the_corrected_sound_test_and_names_it():
    assert [*association_findings(ASSOCIATION)] == [
        "ours against wiki, tone attributes: 1 of 3 categories differs by more than matched "
        "placebo topics do (p_placebo, with Holm's correction). In ours, C is more positive "
        "(effect size +0.80; corrected p = 0.012). 1 of 2 predicted differences have the expected "
        "sign. Too few words or documents to test: D. Thin, with under five words: B."
    ]
    (sentence,) = association_findings(RESAMPLED)
    assert "would explain (p_resampled, with Holm's correction)" in sentence
    assert "(tone +0.030, 95% interval +0.010 to +0.050;" in sentence
    assert "no category could be tested" in next(association_findings(ASSOCIATION[3:]))


def test_without_a_finding_the_nearest_category_is_given_with_its_interval():
    (sentence,) = association_findings(RESAMPLED[:2].assign(p_resampled=[0.2, 0.1]))
    assert "The nearest is B (tone +0.030, 95% interval +0.010 to +0.050; corrected" in sentence


def said(effects, association):
    (sentence,) = headline_findings({"headline_effects": effects, "association": association})
    return sentence.partition(": ")[2]


def test_a_classifiers_effect_needs_skill_the_rotations_and_the_association_test():
    everything = ASSOCIATION.assign(finding=["more negative", "more negative", "more positive", ""])
    assert said(EFFECTS, everything) == (
        "A is rated more negative by SVM; C is rated more positive by SVM, Naive Bayes (paired "
        "test with Holm's correction, where p_placebo finds the same). No finding from TextCNN: "
        "not clearly better than the majority class."
    )
    assert "only the paired test finds: 1." in said(EFFECTS, ASSOCIATION)
    assert "compares only with the reference" in said(EFFECTS.assign(reference="x"), everything)


def test_between_corpora_it_needs_the_resampled_test():
    assert said(EFFECTS, RESAMPLED).startswith("C is rated more positive by SVM, Naive Bayes (")
    opposite = RESAMPLED.replace("more positive", "more negative")
    assert said(EFFECTS, opposite).startswith("No category is rated clearly differently")
    assert "too few documents for p_resampled" in said(EFFECTS, ASSOCIATION.assign(n_blocks=3))
