"""An audit's folder: its tables, figures and page."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from slantlab import __version__
from slantlab.errors import InputError
from slantlab.io.csv_output import write_csv
from slantlab.io.results import Results
from slantlab.io.writing import Manifest
from slantlab.report import paper_tables, style
from slantlab.report.audit_figures import AuditFigures
from slantlab.report.audit_findings import audit_findings
from slantlab.report.printing import FORMS, write_printed
from slantlab.report.rendering import render

PAGE = "report.html"
WRITTEN_IF_EMPTY = ("too_short",)


def write_audit(
    out: Path, tables: Results, k: int, notes: list[str], name: str, checksums: dict[str, str]
) -> None:
    drawings = AuditFigures(tables, k).drawings()
    tables = {
        each: table for each, table in tables.items() if len(table) or each in WRITTEN_IF_EMPTY
    }
    figures = {each: [f"figures/{each}.{form}" for form in ("png", "pdf")] for each in drawings}
    images = [file for files in figures.values() for file in files]
    printed = [f"bias.{form}" for form in FORMS]
    written = [*(f"{table}.csv" for table in tables), *printed, *images, PAGE]

    manifest = _earlier_files(out)
    for file in written:
        if (out / file).exists() and not manifest.is_ours(file):
            raise InputError(
                f"{out / file} is not as an audit wrote it; move it, or choose another folder"
            )
    inputs = {Path(file).resolve() for file in checksums}
    for file in manifest.files:
        if (out / file).resolve() in inputs:
            raise InputError(f"{out / file} is also an input; choose another folder")
    manifest.delete(manifest.files)
    try:
        (out / "figures").mkdir(exist_ok=True)
        with ThreadPoolExecutor(1) as writer:  # long tables are written while figures are drawn
            writing = writer.map(write_csv, tables.values(), [out / f"{t}.csv" for t in tables])
            for each, draw in drawings.items():
                style.save(draw, [out / file for file in figures[each]])
            list(writing)
        write_printed([*paper_tables.bias(tables)], [out / file for file in printed])
        render(
            "audit.html",
            out / PAGE,
            findings=audit_findings(tables, k),
            notes=notes,
            tables=tables,
            k=k,
            at_k=_excerpts(tables, k),
            figures={each: out / files[0] for each, files in figures.items()},
            name=name,
            inputs=checksums,
            version=__version__,
        )
    finally:
        manifest.add_as_they_are(written)


def _earlier_files(out: Path) -> Manifest:
    manifest, page = Manifest(out / ".slantlab-audit.json"), out / PAGE
    # 0.1.0 kept no manifest, but it signed its page.
    if page.is_file() and b'<p class="note">slantlab 0.1.0</p>' in page.read_bytes():
        tables = ["bias.csv", "reranked.csv", "reranked_bias.csv", "too_short.csv"]
        images = [
            f"figures/{n}.{form}" for n in ("bias", "lists", "topics") for form in ("png", "pdf")
        ]
        manifest.add_as_they_are([*tables, *images, PAGE])
    return manifest


def _excerpts(tables: Results, k: int) -> Results:
    """The rows that the page shows of the long tables."""
    at_k = {name: table[table["k"] == k] for name, table in tables.items() if "k" in table}
    measures = at_k["measures"]
    is_diversity = (measures["attribute"] == "") | measures["measure"].str.startswith("divergence")
    return at_k | {"diversity": measures[is_diversity]}
