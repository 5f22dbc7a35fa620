"""Times each case and its baseline, each in a fresh process, and updates results/bench.csv."""

import argparse
import os
import resource
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pandas as pd

from cases import CASES
from inputs import Inputs

TABLE = Path("results/bench.csv")
NEEDS = {
    "recommend": "model",
    "recommend_one": "model",
    "prepare_table": "log_tables",
    "score": "prediction",
    **dict.fromkeys(["audit", "audit_live", "rerank_one"], "newsroom"),
    "read_vectors": "vectors",
    "read_glove": "glove",
    "compare": "vectors",
    **dict.fromkeys(["train_fast", "small.yaml"], "tastes"),
}
ONE_SIZE = ("noop", "import", "help", "train_fast", "small.yaml", "paper.yaml")


def in_fresh_process(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def make_inputs(case, data):
    if case == "paper.yaml":
        assert Inputs("large").prepared
    if case in NEEDS or case not in (*ONE_SIZE, "textcnn"):
        getattr(data, NEEDS.get(case, "prepared"))


def measure(case, side, data):
    if side:  # the baselines are written for a CPU
        os.environ["SLANTLAB_DEVICE"] = "cpu"
    seconds = CASES[case][side](data)
    peak = max(
        resource.getrusage(who).ru_maxrss
        for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    )
    return seconds, peak / 1024


def timed_case(case, data):
    in_fresh_process(make_inputs, case, data)
    seconds, peak = in_fresh_process(measure, case, 0, data)
    baseline = in_fresh_process(measure, case, 1, data)[0] if CASES[case][1] else None
    ratio = baseline and baseline / seconds
    return [
        {
            "case": case,
            "seconds": seconds,
            "baseline_seconds": baseline,
            "ratio": ratio,
            "peak_mb": peak,
        }
    ]


def workflow_jobs(data):
    """Every job of a whole run, as Snakemake measured it."""
    in_fresh_process(getattr, data, "mind")
    data.run("news", "--forceall")
    for file in sorted((data.results / "logs").rglob("*.tsv")):
        seconds, peak = pd.read_csv(file, sep="\t").loc[0, ["s", "max_rss"]]
        job = file.relative_to(data.results / "logs").with_suffix("")
        yield {"case": f"workflow/{job}", "seconds": seconds, "peak_mb": peak}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=[*CASES, "workflow"])
    parser.add_argument("--mind", type=Path, help="a MIND folder to use as the small input")
    parser.add_argument("--size", choices=["small", "large"], help="only this one")
    options = parser.parse_args()
    table = pd.read_csv(TABLE) if TABLE.exists() else pd.DataFrame()
    for size in [options.size] if options.size else ["small", "large"]:
        data = Inputs(size, options.mind)
        for case in (case for case in options.cases if size == "small" or case not in ONE_SIZE):
            rows = pd.DataFrame(
                workflow_jobs(data) if case == "workflow" else timed_case(case, data)
            )
            rows.insert(1, "input", data.name)
            print(rows.round(4).to_string(index=False, header=False), flush=True)
            table = pd.concat([table, rows]).drop_duplicates(["case", "input"], keep="last")
            table.to_csv(TABLE, index=False)


if __name__ == "__main__":
    main()
