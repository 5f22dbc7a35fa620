"""Writes claims.csv and report.html."""

import json
from pathlib import Path

from slantlab.io.csv_output import write_csv
from slantlab.io.results import read_results
from slantlab.report.claims import judge
from slantlab.report.page import write_page
from slantlab.report.published import read_claims


def write_report(
    tables: list[Path],
    images: list[Path],
    provenance: list[Path],
    claims: Path,
    templates: list[Path],
    page: Path,
    verdicts: Path,
    run: str,
    table_names: list[str],
    figure_names: list[str],
    studies: list[str],
    synthetic: list[str],
    replicated: list[str],
    departures: dict[str, list[str]],
) -> None:
    """Only the `replicated` studies, which are on a paper's data, list the claims not tested."""
    results = read_results(dict(zip(table_names, tables, strict=True)))
    judged = judge(read_claims(claims), results, synthetic, departures)
    judged = judged[(judged["verdict"] != "not run") | judged["study"].isin(replicated + synthetic)]
    write_csv(judged, verdicts)
    figures = dict(zip(figure_names, images, strict=True))
    facts = {s: json.loads(file.read_bytes()) for s, file in zip(studies, provenance, strict=True)}
    write_page(page, run, results, figures, judged, facts, synthetic, departures)
