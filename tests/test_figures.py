"""Figures tell the truth, and stay legible with few or many models."""

import numpy as np
import pandas as pd
import pytest

import slantlab
from newsroom import newsroom
from slantlab.news.measures.over_seeds import Measure, summary_table
from slantlab.report import style
from slantlab.report.association_figures import association_words
from slantlab.report.audit_figures import AuditFigures
from slantlab.report.models import look


def test_no_interval_over_seeds_leaves_its_measures_range():
    values = pd.Series([0.2, 0.8], ["nrms"] * 2)
    names = ["history_correlation", "probe_balanced_accuracy", "bias"]
    found = summary_table({Measure(name): values for name in names}, {})[["low", "high"]]
    np.testing.assert_allclose(found, [[-1, 1], [0, 1], [-3.312, 4.312]], atol=1e-3)


def test_no_two_models_look_alike():
    models = [*style.MODELS, *(f"mine{n}" for n in range(20))]
    table = pd.DataFrame({"model": models, "swept": None, "uses_test_clicks": False})
    looks = [*map(look({"news_models": table}), models)]
    assert len({(each["color"], each["marker"]) for each in looks}) == len(models)


@pytest.mark.parametrize("systems", [1, 3, 12])
def test_an_audits_ticks_are_true_and_its_panels_filled(systems):
    news, _, clicks = newsroom(20)
    lists = pd.concat(
        newsroom(20, n / 4, seed=n)[1].assign(system=f"the new ranker {n}") for n in range(systems)
    )
    news["category"] = np.arange(len(news)) % 8
    found = slantlab.audit(lists, news, clicks, k=10, window="2d")
    percents = []
    for draw in AuditFigures(found.tables, found.k).drawings().values():
        (figure := draw()).draw_without_rendering()
        assert np.mean([axes.get_visible() for axes in figure.axes]) > 0.8
        drawn = figure.get_tightbbox()
        assert figure.bbox_inches.padded(0.01).count_contains(drawn.corners()) == 4
        for axis in (each for axes in figure.axes for each in (axes.xaxis, axes.yaxis)):
            ticks = zip(axis.get_ticklocs(), axis.get_ticklabels(), strict=False)
            percents += [(at, text) for at, label in ticks if "%" in (text := label.get_text())]
    assert percents
    for at, text in percents:
        assert float(text.strip("%").replace("−", "-")) == pytest.approx(100 * at)


def test_a_tick_keeps_the_digits_that_it_needs():
    assert [style.percent()(share) for share in (0.025, 0.07, -0.0)] == ["2.5%", "7%", "0%"]


def test_the_ticks_beside_long_words_do_not_collide():
    words = ["illegal immigration", "asylum"] * 5
    table = pd.DataFrame({"category": [*"aabbccddee"], "word": words, "score": [-0.08, 0.08] * 5})
    figure = association_words(
        table.assign(reference_score=0, attributes="v", embedding="e", reference="r")
    )
    figure.draw_without_rendering()
    for axes in figure.axes:
        boxes = [label.get_window_extent().padded(2) for label in axes.get_xticklabels()]
        assert len(boxes) > 1
        assert all(box.count_overlaps(boxes) == 1 for box in boxes)
