"""A run's report: one self-contained page."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from slantlab.io.results import Results
from slantlab.report.attributes import attribute_findings
from slantlab.report.embeddings_findings import association_findings, headline_findings
from slantlab.report.feedback import feedback_findings
from slantlab.report.findings import news_findings
from slantlab.report.live import accuracy_findings, live_findings, live_k
from slantlab.report.models import seeing_test_clicks
from slantlab.report.rendering import render
from slantlab.report.wording import with_margin

OVERVIEW = {
    "auc": "AUC",
    "ndcg@10": "nDCG@10",
    "bias@50": "bias at 50",
    "user_bias@50": "user bias at 50",
    "history_correlation": "history r",
}


def write_page(
    page: Path,
    run: str,
    results: Results,
    figures: Mapping[str, Path],
    claims: pd.DataFrame,
    provenance: Mapping[str, object],
    synthetic: list[str],
    departures: dict[str, list[str]],
) -> None:
    """`provenance` and `departures` are by study, and `synthetic` names studies."""
    findings = {}
    if "news" in provenance:
        findings["news"] = list(news_findings(results, judged="news" not in synthetic))
        findings["news"] += [*accuracy_findings(results), *live_findings(results)]
        findings["news"] += [*attribute_findings(results), *feedback_findings(results)]
        results = results | {"overview": _overview(results)}
    if "embeddings" in provenance:
        findings["embeddings"] = [
            *association_findings(results["association"]),
            *headline_findings(results),
        ]
    render(
        "report.html",
        page,
        run=run,
        synthetic=synthetic,
        departures=departures,
        findings=findings,
        tables=results,
        figures=figures,
        claims=claims[claims["verdict"] != "not run"],
        provenance=provenance,
    )


def _overview(results: Results) -> pd.DataFrame:
    summary = results["news_summary"]
    texts = [with_margin(row, 4) for row in summary[["mean", "low", "high"]].to_numpy()]
    table = summary.assign(text=texts).pivot(index="model", columns="measure", values="text")
    columns = dict(OVERVIEW)
    if k := live_k(results):
        columns |= {f"live_{name}@{k}": f"live {name} at {k}" for name in ("bias", "recall")}
    table = table.reindex(columns=list(columns)).rename(columns=columns)
    whole = results["news_measures"].query(
        "pool == 'corpus' and k == 50 and measure in ('coverage', 'overlap')"
    )
    table = table.join(whole.pivot_table("value", "model", "measure").add_suffix(" at 50"))
    table = results["news_models"].query("swept.isna()")[["model"]].join(table, on="model")
    is_apart = table["model"].isin(seeing_test_clicks(results))
    table.loc[is_apart, "model"] += " †"
    return table.iloc[is_apart.argsort(kind="stable")]
