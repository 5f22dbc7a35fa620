"""The stage that writes claims.csv and report.html."""

import json
from pathlib import Path

import pandas as pd

from slantlab.report.claims import judge
from slantlab.report.findings import embedding_findings, news_findings
from slantlab.report.published import read_claims
from slantlab.report.rendering import cell, render
from slantlab.report.results import Results, read_results
from slantlab.tables import write_csv

OVERVIEW = {
    "auc": "AUC",
    "ndcg@10": "nDCG@10",
    "bias@50": "bias at 50",
    "user_bias@50": "user bias at 50",
    "history_correlation": "history r",
}


def write_report(
    tables: list[Path],
    figures: list[Path],
    provenance: list[Path],
    claims: Path,
    templates: list[Path],
    page: Path,
    verdicts: Path,
    run: str,
    synthetic: list[str],
    departures: dict[str, list[str]],
) -> None:
    results = read_results(tables)
    write_csv(judged := judge(read_claims(claims), results, synthetic, departures), verdicts)
    findings = {}
    if "news" in departures:
        findings["news"] = list(news_findings(results, judged="news" not in synthetic))
        results["overview"] = _overview(results)
    if "embeddings" in departures:
        findings["embeddings"] = list(embedding_findings(results))
    render(
        "report.html",
        page,
        run=run,
        synthetic=synthetic,
        departures=departures,
        findings=findings,
        tables=results,
        figures={figure.stem: figure for figure in figures if figure.suffix == ".png"},
        claims=judged[judged["verdict"] != "not run"],
        provenance={file.stem: json.loads(file.read_bytes()) for file in provenance},
    )


def _overview(results: Results) -> pd.DataFrame:
    summary = results["news_summary"]
    margin = (summary["high"] - summary["mean"]).map(
        lambda half: "" if pd.isna(half) else f" ± {cell(half)}"
    )
    table = summary.assign(text=summary["mean"].map(cell) + margin).pivot(
        index="model", columns="measure", values="text"
    )
    table = table.reindex(columns=list(OVERVIEW)).rename(columns=OVERVIEW)
    return results["news_models"].query("swept.isna()")[["model"]].join(table, on="model")
