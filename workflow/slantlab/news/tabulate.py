"""The stage that turns every run's evaluation into the news study's tables."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from slantlab.errors import InputError
from slantlab.intervals import t_interval, welch
from slantlab.news import clicks, exposure, over_seeds
from slantlab.news.dataset import Impressions
from slantlab.news.metrics import METRICS
from slantlab.ragged import Ragged
from slantlab.tables import write_csv

RUN = ["model", "seed"]
CHANGE = ["change", "change_low", "change_high"]
COMPARED_KS = (50, 500)
Tables = dict[str, pd.DataFrame]


def tabulate(
    sentiment: Path,
    training: Path,
    accuracy: list[Path],
    top: list[Path],
    probes: list[Path],
    curves: list[Path],
    scores: list[Path],
    tables: list[Path],
    ks: list[int],
    models: list[dict[str, Any]],
) -> None:
    news, log = pd.read_parquet(sentiment), Impressions.load(training)
    vader = news["sentiment"].to_numpy()
    others = {file.stem: np.load(file) for file in scores}
    result = {"models": pd.DataFrame(models), "classes": clicks.class_table(log, vader)}
    stages = clicks.stage_table(log, vader)
    del log
    result["accuracy"], compared = _accuracy(accuracy)
    exposures, more = _exposure(top, news, others, ks)
    result |= exposures | _training(curves)
    result["comparisons"] = pd.concat(compared + more)
    result["probe"] = _stack(probes, map(pd.read_parquet, probes))
    result["sentiment"] = _with_recommended(stages, result["bias"])
    result["summary"] = over_seeds.summary_table(_measures(result))
    for file in tables:
        write_csv(result[file.stem.removeprefix("news_")], file)


def _runs(files: list[Path]) -> pd.MultiIndex:
    """Files lie in <model>/<seed>/."""
    return pd.MultiIndex.from_tuples([(f.parts[-3], int(f.parts[-2])) for f in files], names=RUN)


def _stack(files: list[Path], tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
    if not files:
        return pd.DataFrame(columns=RUN)
    return pd.concat(tables, keys=_runs(files), names=RUN).reset_index(RUN).reset_index(drop=True)


def _accuracy(files: list[Path]) -> tuple[pd.DataFrame, list[pd.DataFrame]]:
    rows, by_user = [], []
    for file in files:
        table = pd.read_parquet(file)
        test, validation = (table[table["split"] == split] for split in ("test", "validation"))
        if not (scored := test["auc"].count()):
            raise InputError("no impression of dev/behaviors.tsv has both a click and a non-click")
        row = test[METRICS].mean().to_dict() | {
            "impressions": scored,
            "left_out": len(test) - scored,
        }
        rows.append(row | validation[METRICS].mean().add_prefix("validation_").to_dict())
        users = test.dropna().groupby("user_id")
        by_user.append(users[["auc", "ndcg@10"]].sum())
    comparisons = [
        over_seeds.comparison_table(
            name,
            _runs(files),
            np.column_stack([run[name] for run in by_user]),
            users.size().to_numpy(),
        )
        for name in ("auc", "ndcg@10")
    ]
    return pd.DataFrame(rows, _runs(files)).reset_index(), comparisons


def _exposure(
    files: list[Path], news: pd.DataFrame, others: dict[str, np.ndarray], ks: list[int]
) -> tuple[Tables, list[pd.DataFrame]]:
    vader, runs = news["sentiment"].to_numpy(), _runs(files)
    parts, by_user = defaultdict(list), defaultdict(list)
    shown: dict[str, list[np.ndarray]] = defaultdict(list)
    for file, (model, _) in zip(files, runs, strict=True):
        test, validation = (
            pq.read_table(file, filters=[("split", "==", s)]) for s in ("test", "validation")
        )
        lists, checked = Ragged.from_arrow(test["news"]), Ragged.from_arrow(validation["news"])
        for scorer, scores in ({"": vader} | others).items():
            beside = exposure.bias_table(checked, scores, ks)[["bias", "user_bias"]]
            table = exposure.bias_table(lists, scores, ks).join(beside.add_prefix("validation_"))
            parts["other_bias" if scorer else "bias"].append(
                table.assign(scorer=scorer) if scorer else table
            )
        best = exposure.top(lists, min(exposure.FOCUS_K, len(news)))
        users = exposure.user_table(vader[best], test["history"].to_numpy())
        parts["profile"].append(pd.DataFrame([{"k": best.shape[1], **exposure.profile(users)}]))
        parts["users"].append(
            users[["history", "recommended"]].dropna().head(0 if shown[model] else None)
        )
        shown[model].append(best)
        for name in ("intensity", "spread"):
            by_user[name].append(users[name])
        for k in (k for k in COMPARED_KS if k <= len(news)):
            by_user[f"abs_bias@{k}"].append(vader[exposure.top(lists, k)].mean(1) - vader.mean())

    tables = {name: _stack(files, parts[name]) for name in ("bias", "profile", "users")}
    tables["other_bias"] = _stack([file for file in files for _ in others], parts["other_bias"])
    tables["topics"] = _topics(shown, news)
    return tables, [
        over_seeds.comparison_table(name, runs, np.column_stack(columns), np.ones(len(columns[0])))
        for name, columns in by_user.items()
    ]


def _topics(shown: dict[str, list[np.ndarray]], news: pd.DataFrame) -> pd.DataFrame:
    """Seeds pooled. `change` in share is from the corpus for NRMS, and from NRMS for the others."""

    def table(rows: np.ndarray) -> pd.DataFrame:
        return exposure.topic_table(rows, news["subcategory"], news["sentiment"].to_numpy())

    def shares(runs: list[np.ndarray]) -> pd.DataFrame:
        by_seed = [table(rows).set_index("topic")["share"] for rows in runs]
        return pd.concat(by_seed, axis=1).reindex(tables["corpus"]["topic"]).fillna(0)

    everything = np.arange(len(news))
    tables = {"corpus": table(everything)}
    corpus, nrms = shares([everything] * 2), shares(shown["nrms"]) if "nrms" in shown else None
    for model, runs in shown.items():
        tables[model], own = table(np.concatenate(runs)), shares(runs)
        if (before := corpus if model == "nrms" else nrms) is not None:
            tests = pd.DataFrame(
                map(welch, own.to_numpy(), before.to_numpy()), own.index, ["mean", "low", "high"]
            )
            tables[model] = tables[model].join(tests.set_axis(CHANGE, axis=1), on="topic")
    result = pd.concat(tables, names=["model"]).reset_index("model")
    return result.reindex(columns=["model", *tables["corpus"], *CHANGE])


def _training(files: list[Path]) -> Tables:
    curves = _stack(files, map(pd.read_parquet, files))
    runs = curves.assign(kept=curves["epoch"].where(curves["kept"])).groupby(RUN, sort=False)
    training = runs.agg(
        epochs=("epoch", "max"),
        samples=("samples", "sum"),
        seconds=("seconds", "sum"),
        kept_epoch=("kept", "max"),
        device=("device", "first"),
    )
    return {
        "training": training.reset_index(),
        "curves": curves.drop(columns=["samples", "seconds", "device"]),
    }


def _with_recommended(stages: pd.DataFrame, bias: pd.DataFrame) -> pd.DataFrame:
    """Adds NRMS's top 50, with intervals over seeds."""
    means = bias.loc[(bias["model"] == "nrms") & (bias["k"] == exposure.FOCUS_K), "mean_sentiment"]
    level, clicked = t_interval(means), stages["mean_sentiment"].iloc[-1]
    row = {
        "stage": "recommended",
        "mean_sentiment": level["mean"],
        "low": level["low"],
        "high": level["high"],
    }
    row |= {"change": level["mean"] - clicked}
    row |= {f"change_{end}": level[end] - clicked for end in ("low", "high")}
    return pd.concat([stages, pd.DataFrame([row])])


def _measures(tables: Tables) -> pd.DataFrame:
    """Every figure of every run as `model seed measure value`."""
    wide = [
        tables["accuracy"].drop(columns=["impressions", "left_out"]),
        tables["profile"].drop(columns="k"),
        tables["probe"].rename(columns=lambda name: name if name in RUN else f"probe_{name}"),
    ]
    bias = pd.concat([tables["bias"].assign(scorer=""), tables["other_bias"]])
    for (scorer, k), table in bias.assign(abs_bias=bias["bias"].abs()).groupby(["scorer", "k"]):
        measures = table.set_index(RUN)[["mean_sentiment", "bias", "abs_bias", "user_bias"]]
        wide.append(
            measures.add_suffix(f"@{k:.0f}" + (f":{scorer}" if scorer else "")).reset_index()
        )
    return pd.concat(table.melt(RUN, var_name="measure") for table in wide).astype({"value": float})
