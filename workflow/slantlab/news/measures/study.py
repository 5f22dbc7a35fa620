"""The news study's tables, from every model's and seed's evaluation."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from slantlab.errors import InputError
from slantlab.io.results import Results
from slantlab.news.attributes import Attribute
from slantlab.news.measures.accuracy import METRICS
from slantlab.news.measures.exposure import FOCUS_K, Exposure
from slantlab.news.measures.leans import lean_table
from slantlab.news.measures.lists import bias_table, measure_lists, profile_table, topic_table
from slantlab.news.measures.over_seeds import Measure, comparison_table, summary_table
from slantlab.news.pools import Lists, Pool
from slantlab.stats import t_interval, welch

RUN = ["model", "seed"]
CHANGE = ["change", "change_low", "change_high"]
COMPARED_KS = (50, 500)


class ModelSeed(NamedTuple):
    model: str
    seed: int


class Corpus(NamedTuple):
    """All news, and what is known of them. `scorers` are further scores of sentiment."""

    pool: Pool
    sentiment: Attribute
    topics: Attribute
    scorers: Mapping[str, Attribute]
    others: Sequence[Attribute] = ()

    @property
    def attributes(self) -> list[Attribute]:
        scorers = (replace(scores, name=name) for name, scores in self.scorers.items())
        return [self.sentiment, *scorers, *self.others]


def stack(tables: Iterable[tuple[ModelSeed, pd.DataFrame]]) -> pd.DataFrame:
    """One table, with `model seed` in front."""
    if not (pairs := list(tables)):
        return pd.DataFrame(columns=RUN)
    runs, parts = zip(*pairs, strict=True)
    return pd.concat(parts, keys=runs, names=RUN).reset_index(RUN).reset_index(drop=True)


def accuracy_tables(
    metrics: Iterable[tuple[ModelSeed, pd.DataFrame]], wraps: Mapping[str, str]
) -> Results:
    """From each run's `split user_id` and metrics of every impression."""
    rows, by_user = {}, []
    for run, table in metrics:
        test, validation = (table[table["split"] == split] for split in ("test", "validation"))
        if not (scored := test["auc"].count()):
            raise InputError("no test impression has both a click and a non-click")
        rows[run] = {
            **test[METRICS].mean(),
            "impressions": scored,
            "left_out": len(test) - scored,
            **validation[METRICS].mean().add_prefix("validation_"),
        }
        users = test.dropna().groupby("user_id")
        by_user.append(users[["auc", "ndcg@10"]].sum())
    models, counts = [run.model for run in rows], users.size().to_numpy()
    comparisons = [
        comparison_table(
            Measure(name), models, wraps, np.column_stack([t[name] for t in by_user]), counts
        )
        for name in ("auc", "ndcg@10")
    ]
    accuracy = stack((run, pd.DataFrame([row])) for run, row in rows.items())
    return {"accuracy": accuracy, "comparisons": pd.concat(comparisons)}


def exposure_tables(
    rankings: Iterable[tuple[ModelSeed, Lists, Lists]],
    corpus: Corpus,
    ks: list[int],
    wraps: Mapping[str, str],
) -> Results:
    """From each run's test and validation lists. Only one run's are held at a time."""
    pool, sentiment = corpus.pool, corpus.sentiment
    parts: dict[str, list[tuple[ModelSeed, pd.DataFrame]]] = defaultdict(list)
    by_user: dict[Measure, list[np.ndarray]] = defaultdict(list)
    shown: dict[str, list[np.ndarray]] = defaultdict(list)
    focus = min(FOCUS_K, len(pool))
    for run, test, validation in rankings:
        parts["bias"].append((run, _bias(test, validation, pool, sentiment, ks)))
        for name, scorer in corpus.scorers.items():
            bias = _bias(test, validation, pool, scorer, ks)
            parts["other_bias"].append((run, bias.assign(scorer=name)))
        for k in sorted({*ks, focus}):
            parts["measures"].append((run, measures_in("corpus", Exposure(test, pool, k), corpus)))
        top = Exposure(test, pool, focus)
        users = top.against_history(sentiment)
        rows = profile_table(top, sentiment, users).measures.itertuples()
        profile = {row.level or row.measure: row.value for row in rows}
        parts["profile"].append((run, pd.DataFrame([{"k": focus, **profile}])))
        if run.model not in shown:  # the first seed's
            parts["users"].append((run, users.drop(columns="system")))
        shown[run.model].append(np.bincount(top.news.values, minlength=len(pool)))
        for name, values, _ in top.profile(sentiment):
            if name != "share":
                by_user[Measure(name)].append(values)
        for k in (k for k in COMPARED_KS if k <= len(pool)):
            by_user[Measure("abs_bias", k)].append(Exposure(test, pool, k).gaps(sentiment))

    models = [run.model for run, _ in parts["bias"]]
    comparisons = [
        comparison_table(measure, models, wraps, np.column_stack(columns), np.ones(len(columns[0])))
        for measure, columns in by_user.items()
    ]
    tables = {
        name: stack(parts[name]) for name in ("bias", "other_bias", "profile", "users", "measures")
    }
    means = {each.name: pool.mean(each) for each in corpus.attributes if not each.levels}
    tables["leans"] = lean_table(tables["measures"].query("k == @focus"), means, wraps)
    return tables | {"topics": _topics(shown, corpus), "comparisons": pd.concat(comparisons)}


def measures_in(pool: str, exposure: Exposure, corpus: Corpus) -> pd.DataFrame:
    measures = measure_lists(exposure, corpus.attributes).measures
    return measures.rename(columns={"system": "pool"}).drop(columns="p_value").assign(pool=pool)


def _bias(
    test: Lists, validation: Lists, pool: Pool, attribute: Attribute, ks: list[int]
) -> pd.DataFrame:
    """A K above the size of the corpus has no users and no values."""
    own, checked = (
        pd.concat(bias_table(Exposure(lists, pool, k), attribute) for k in ks).set_index("k")
        for lists in (test, validation)
    )
    table = own.drop(columns=["system", "lists", "short"])
    table = table.join(checked[["bias", "user_bias"]].add_prefix("validation_"))
    table = table[table.index <= len(pool)].reindex(ks).fillna({"users": 0})
    return table.astype({"users": int}).reset_index()


def _topics(shown: dict[str, list[np.ndarray]], corpus: Corpus) -> pd.DataFrame:
    """From how often each run shows each news, seeds pooled.

    `change` in share is from the corpus for NRMS, and from NRMS for the others.
    """

    def table(times: np.ndarray) -> pd.DataFrame:
        return topic_table(times, corpus.topics, corpus.sentiment)

    def shares(runs: list[np.ndarray]) -> pd.DataFrame:
        by_seed = [table(times).set_index("topic")["share"] for times in runs]
        return pd.concat(by_seed, axis=1).reindex(tables["corpus"]["topic"]).fillna(0)

    tables = {"corpus": table(once := np.ones(len(corpus.pool)))}
    whole = shares([once] * 2)  # as two equal seeds, since it has no noise
    nrms = shares(shown["nrms"]) if "nrms" in shown else None
    for model, runs in shown.items():
        tables[model], own = table(np.sum(runs, axis=0)), shares(runs)
        if (before := whole if model == "nrms" else nrms) is not None:
            tests = pd.DataFrame(
                map(welch, own.to_numpy(), before.to_numpy(), strict=True),
                own.index,
                ["mean", "low", "high"],
            )
            tables[model] = tables[model].join(tests.set_axis(CHANGE, axis=1), on="topic")
    result = pd.concat(tables, names=["model"]).reset_index("model")
    return result.reindex(columns=["model", *tables["corpus"], *CHANGE])


def training_tables(curves: Iterable[tuple[ModelSeed, pd.DataFrame]], corpus: Corpus) -> Results:
    table = stack((run, _with_bias(curve, corpus)) for run, curve in curves)
    runs = table.assign(kept=table["epoch"].where(table["kept"])).groupby(RUN, sort=False)
    training = runs.agg(
        epochs=("epoch", "max"),
        samples=("samples", "sum"),
        seconds=("seconds", "sum"),
        kept_epoch=("kept", "max"),
        device=("device", "first"),
    )
    return {
        "training": training.reset_index(),
        "curves": table.drop(columns=["samples", "seconds", "device"]),
    }


def _with_bias(curve: pd.DataFrame, corpus: Corpus) -> pd.DataFrame:
    if "validation_top" in curve:
        bias = curve["validation_top"].map(corpus.sentiment.bias)
        return curve.assign(validation_top=bias).rename(
            columns={"validation_top": "validation_bias"}
        )
    # A curve of 0.1.0 has no lists. Its bias holds only for the sentiment that it was taken with.
    is_same = curve.pop("corpus_mean") == corpus.pool.mean(corpus.sentiment)
    curve["validation_bias"] = curve["validation_bias"].where(is_same)
    return curve


def with_recommended(stages: pd.DataFrame, bias: pd.DataFrame) -> pd.DataFrame:
    """Adds NRMS's top 50 to the stages of the log, with intervals over seeds."""
    means = bias.loc[(bias["model"] == "nrms") & (bias["k"] == FOCUS_K), "mean_sentiment"]
    mean, low, high = t_interval(means).values()
    clicked = stages["mean_sentiment"].iloc[-1]
    row = {"stage": "recommended", "mean_sentiment": mean, "low": low, "high": high}
    row |= dict(zip(CHANGE, np.array([mean, low, high]) - clicked, strict=True))
    return pd.concat([stages, pd.DataFrame([row])])


def summary(tables: Results, wraps: Mapping[str, str]) -> pd.DataFrame:
    """Every measure that each run has, averaged over seeds."""
    values: dict[Measure, pd.Series] = {}
    for table, prefix in (("accuracy", ""), ("profile", ""), ("probe", "probe_")):
        runs = tables[table].set_index("model")
        for name in runs.columns.drop(["seed", "k", "impressions", "left_out"], "ignore"):
            values[Measure(prefix + name)] = runs[name]
    bias = pd.concat([tables["bias"].assign(scorer=""), tables["other_bias"]]).set_index("model")
    for (scorer, k), runs in bias.assign(abs_bias=bias["bias"].abs()).groupby(["scorer", "k"]):
        for name in ("mean_sentiment", "bias", "abs_bias", "user_bias"):
            values[Measure(name, int(k), scorer)] = runs[name]
    recalls = tables["measures"].query("pool == 'corpus' and measure == 'recall'")
    for k, runs in recalls.set_index("model").groupby("k"):
        values[Measure("recall", int(k))] = runs["value"]
    live = tables["live"].set_index("model")
    # Lists that hold their whole pool have no bias but rounding, and so nothing to reduce.
    live["abs_bias"] = live["bias"].abs().where(live["short"] < live["users"])
    for (scorer, k), runs in live.groupby(["scorer", "k"]):
        for name in ("bias", "abs_bias", "user_bias", *["recall"] * (not scorer)):
            values[Measure(f"live_{name}", int(k), scorer)] = runs[name]
    return summary_table(values, wraps)
