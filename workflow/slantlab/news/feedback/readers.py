"""Simulated readers: a choice model of the log's clicks, which owes nothing to any recommender.

A reader picks among the news shown by a softmax of two things: how like their original history a
title is, and its sentiment. That is a conditional logit.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy.optimize import approx_fprime
from scipy.sparse import csr_array
from scipy.special import softmax

from slantlab.errors import InputError
from slantlab.news.attributes import Attribute
from slantlab.news.data import Impressions
from slantlab.news.measures.accuracy import impression_metrics
from slantlab.news.measures.clustered import Clusters
from slantlab.ragged import Ragged, even_blocks
from slantlab.stats import around

TERMS = ["similarity", "sentiment"]
MOST_IMPRESSIONS, BLOCK, MOST_STEPS = 100_000, 500, 30
FINISHES = np.exp(np.arange(-12, 5.1, 0.25))


def summed(rows: Ragged, vectors: np.ndarray) -> np.ndarray:
    """[rows, width]: the sum of each row's vectors."""
    ones = np.ones(len(rows.values), np.float32)
    return csr_array((ones, rows.values, rows.offsets), (len(rows), len(vectors))) @ vectors


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)


class Traits:
    """What readers see in a news."""

    def __init__(self, vectors: np.ndarray, sentiment: Attribute) -> None:
        vectors = _unit(vectors.astype(np.float32))
        self.vectors, self.sentiment = _unit(vectors - vectors.mean(0)), sentiment

    def of(self, histories: Ragged, shown: Ragged) -> np.ndarray:
        """[shown news, terms]. Similarity is the cosine with the history's mean, or else 0."""
        similarities = []
        for rows in even_blocks(len(shown), BLOCK):
            tastes, some = _unit(summed(histories.take(rows), self.vectors)), shown.take(rows)
            pairs = tastes[some.owners], self.vectors[some.values]
            similarities.append(np.einsum("nd,nd->n", *pairs))
        return np.column_stack([np.concatenate(similarities), self.sentiment.values[shown.values]])


@dataclass(frozen=True)
class Readers:
    """`tastes` are the coefficients of `TERMS`. A visit has as many clicks as one of `visits`."""

    traits: Traits
    tastes: np.ndarray
    visits: np.ndarray

    def clicks(self, histories: Ragged, shown: Ragged, rng: np.random.Generator) -> Ragged:
        """Whether each news is clicked. The odds of a place fall as 1 / log2(1 + rank)."""
        utilities = self.traits.of(histories, shown) @ self.tastes
        utilities += rng.gumbel(size=len(utilities)) - np.log(np.log2(shown.places + 2))
        clicked, counts = np.empty(len(utilities), bool), rng.choice(self.visits, len(shown))
        clicked[np.lexsort((-utilities, shown.owners))] = shown.places < counts[shown.owners]
        return shown.with_values(clicked)


def fit_readers(traits: Traits, training: Impressions, test: Impressions) -> pd.DataFrame:
    """`term value low high`: the coefficients and the test AUC. Intervals are by user."""
    training, test = _with_a_choice(training), _with_a_choice(test)
    features = training.candidates.with_values(traits.of(training.histories, training.candidates))
    is_click, tastes = training.clicked.values, np.zeros(len(TERMS))
    gradients_at = partial(_gradients, features.filter(is_click), features.filter(~is_click))
    for _ in range(MOST_STEPS):  # Newton's method
        gradients = gradients_at(tastes)
        curvature = approx_fprime(tastes, lambda nearby: gradients_at(nearby).sum(0), 1e-5)
        inverse = np.linalg.pinv(-curvature)
        tastes += (step := inverse @ gradients.sum(0))
        if abs(step).max() < 1e-6:
            break
    else:
        raise InputError("the readers' tastes cannot be fitted: a title tells every click for sure")
    pulls = pd.DataFrame(gradients @ inverse).groupby(training.user_ids.to_numpy()).sum()
    errors = np.sqrt(np.square(pulls.to_numpy()).sum(0) * len(pulls) / max(1, len(pulls) - 1))
    table = pd.DataFrame({"term": TERMS, "value": tastes, **around(tastes, errors, len(pulls) - 1)})

    utilities = traits.of(test.histories, test.candidates) @ tastes
    aucs = impression_metrics(utilities, test.clicked)["auc"].to_numpy()
    auc = Clusters(pd.factorize(test.user_ids)[0]).mean(aucs).summary()[0, :3]
    table.loc[len(table)] = ["test_auc", *auc]
    return table


def _with_a_choice(impressions: Impressions) -> Impressions:
    clicks = impressions.clicked.sums()
    rows = np.flatnonzero((clicks > 0) & (clicks < impressions.clicked.lengths))
    if not len(rows):
        raise InputError("no impression has both a click and a non-click")
    return impressions.take(np.sort(np.random.default_rng(0).permutation(rows)[:MOST_IMPRESSIONS]))


def _gradients(clicks: Ragged, skips: Ragged, tastes: np.ndarray) -> np.ndarray:
    """[impressions, terms]: of the log-probability that the clicks come first, in any order.

    Picture a race in which each news finishes at a random time, at the rate of its odds. That
    probability is an integral over when the first non-click finishes, taken here on a grid.
    """
    odds = np.exp(skips.values @ tastes)
    total = skips.with_values(odds).sums()
    rival = skips.with_values(odds[:, None] * skips.values).sums() / total[:, None]
    pace = (np.exp(clicks.values @ tastes) / total[clicks.owners])[:, None] * FINISHES
    has_finished = -np.expm1(-pace)
    logs = clicks.with_values(np.log(has_finished)).sums() + np.log(FINISHES) - FINISHES
    chances = softmax(logs, axis=1)[clicks.owners]
    weights = (chances * pace * np.exp(-pace) / has_finished).sum(1, keepdims=True)
    return clicks.with_values(weights * (clicks.values - rival[clicks.owners])).sums()
