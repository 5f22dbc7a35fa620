"""A log of MINDsmall's shape whose clicks follow planted tastes, so that training can be raced."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from generate import joined, numbered, skewed, write_rows
from slantlab.io.invented import vector_lines
from slantlab.ragged import Ragged

NEWS, SHOWN_NEWS, WORDS, USERS = 65_238, 20_000, 40_000, 50_000
SPLITS = {"train": (156_965, 9), "dev": (7_000, 15)}
TOPICS, TRAITS, DIMENSION = 200, 16, 300
TASTE, APPEAL = 0.7, 0.5  # deviations, in logits of clicking


def write_tastes(folder):
    """A news's traits are its topic's and its words'. Word vectors tell the topics, and no more."""
    rng = np.random.default_rng(0)
    topics = skewed(rng, TOPICS, NEWS, 10)
    titles = _titles(rng, topics)
    # The first trait appeals to everyone.
    traits = rng.normal(size=(TOPICS, TRAITS))[topics]
    traits += 2 * titles.lookup(rng.normal(size=(WORDS, TRAITS))).means()
    traits /= traits.std(0)
    tastes = rng.normal(0, TASTE / np.sqrt(TRAITS - 1), (USERS, TRAITS))
    tastes[:, 0] = APPEAL

    def ranked(users, offered):
        """Each user's offered news, from the likeliest click down."""
        liking = np.vecdot(tastes[users][offered.owners], traits[offered.values])
        order = np.lexsort((-liking - rng.gumbel(size=len(liking)), offered.owners))
        return offered.with_values(offered.values[order])

    lengths = rng.lognormal(2.4, 1.05, USERS).astype(int).clip(max=500)
    seen = Ragged(NEWS - 1 - skewed(rng, NEWS - SHOWN_NEWS, 20 * lengths.sum(), 100), 20 * lengths)
    read = ranked(np.arange(USERS), seen).first(lengths)
    ids, words = numbered("N", range(NEWS)), numbered("w", range(WORDS))
    histories, activity = joined(ids, read.values, read.lengths), lengths**0.6 + 1
    labelled = pa.concat_arrays([pc.binary_join_element_wise(ids, label, "-") for label in "01"])
    labels = numbered("c", topics % 18), numbered("s", topics)
    for split, (count, day) in SPLITS.items():
        who = rng.choice(USERS, count, p=activity / activity.sum())
        sizes = rng.lognormal(3.2, 0.97, count).astype(int).clip(2, 300)
        shown = ranked(who, Ragged(skewed(rng, SHOWN_NEWS, sizes.sum(), 50), sizes))
        clicked = shown.places <= rng.binomial(sizes - 2, 0.014)[shown.owners]
        seconds = np.datetime64(f"2019-11-{day:02}", "s") + rng.integers(6 * 86_400, size=count)
        times = pc.strftime(pa.array(seconds), "%m/%d/%Y %I:%M:%S %p")
        candidates = joined(labelled, shown.values + NEWS * clicked, sizes)
        (folder / split).mkdir(parents=True)
        with (folder / split / "behaviors.tsv").open("w") as file:
            numbers = numbered("", range(1, count + 1))
            write_rows(file, [numbers, numbered("U", who), times, histories.take(who), candidates])
        with (folder / split / "news.tsv").open("w") as file:
            text = joined(words, titles.values, titles.lengths)
            write_rows(file, [ids, *labels, text, "", "", "[]", "[]"])
    vectors = rng.normal(0, 0.35, (WORDS, DIMENSION))
    vectors += rng.normal(0, 0.2, (TOPICS, DIMENSION))[np.arange(WORDS) % TOPICS]
    (folder / "word-vectors.txt").write_text(vector_lines(np.array(words), vectors))


def _titles(rng, topics):
    """A third of a title's words are its topic's own."""
    lengths = rng.normal(11.5, 3.3, NEWS).astype(int).clip(2)
    titles = Ragged(skewed(rng, WORDS, lengths.sum(), 2), lengths)
    own = TOPICS * skewed(rng, WORDS // TOPICS, lengths.sum(), 2) + topics[titles.owners]
    return titles.with_values(np.where(rng.random(len(own)) < 1 / 3, own, titles.values))
