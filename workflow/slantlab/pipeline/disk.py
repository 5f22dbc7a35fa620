"""Estimates the disk that a run's jobs will fill, before any starts.

The rates are MIND's and the Chinese vectors', and err low, since a refusal must be right.
"""

import shutil
from collections import Counter, defaultdict
from collections.abc import Collection
from pathlib import Path

from snakemake.jobs import Job

from slantlab.errors import InputError
from slantlab.io.locations import cache
from slantlab.news.models.catalogue import reads_words
from slantlab.pipeline.log_files import MIND_SIZES, LogFiles
from slantlab.pipeline.rules import Run

UNPACKED = 2.5  # times a zip of MIND
# For each byte of behaviors.tsv: the prepared log, a model's words and users, and its rankings.
PREPARED, WORDS, USERS, RANKINGS = 0.2, 0.4, 1.1, 0.1
MOST_WORDS, MOST_RANKINGS = 100e6, 20e6
CHECKPOINT = 4  # times its model: that, the best so far, and Adam's two moments


def require_disk(needs: dict[Path, int]) -> None:
    """Folders on one disk add up."""
    totals: Counter[int] = Counter()
    folders = defaultdict(list)
    for folder, size in needs.items():
        existing = next(each for each in (folder, *folder.parents) if each.exists())
        totals[disk := existing.stat().st_dev] += size
        folders[disk].append(str(folder))
        if totals[disk] > (free := shutil.disk_usage(existing).free):
            raise InputError(
                f"this run needs at least {totals[disk] / 1e9:.1f} GB more disk in "
                f"{' and '.join(folders[disk])}, but {free / 1e9:.1f} GB is free. Make room "
                "(`slantlab clean` lists unused models), work in another folder, or move the "
                "downloads with SLANTLAB_CACHE"
            )


def disk_needs(run: Run, jobs: Collection[Job], side_by_side: int) -> dict[Path, int]:
    """Bytes for the results and for the cache. A job that replaces its outputs takes none."""
    downloads = {path: run.config.downloads.get(name) for name, path in run.downloads.items()}

    def size(path: str) -> int:
        if Path(path).exists():
            return Path(path).stat().st_size
        return download.expected_bytes if (download := downloads.get(path)) else 0

    news, log = run.config.news, 0.0
    if news and news.data in MIND_SIZES:
        log = UNPACKED * size(run.downloads[f"{news.data}-train"])
    elif news and (files := LogFiles(run, news).mind):
        log = size(files["train"]["behaviors.tsv"])
    results, fetched, trained = 0.0, 0, []
    for job in jobs:
        if any(Path(file).exists() for file in job.output):
            continue
        match job.name:
            case "fetch":
                name = job.wildcards.name
                fetched += 0 if run.config.downloads[name].is_here(name) else size(job.output.link)
            case "unpack_mind":
                results += UNPACKED * size(job.input.archive)
            case "prepare_news":
                results += PREPARED * log
            case "convert_vectors":
                results += size(job.input.file) / 3  # as text they are up to three times as large
            case "evaluate":
                results += min(RANKINGS * log, MOST_RANKINGS)
            case "train" if news and (recipe := news.reported[job.wildcards.model].recipe):
                words = min(WORDS * log, MOST_WORDS) * reads_words(recipe.reads)
                trained.append(words + USERS * log * ("users" in recipe.reads))
    # A model is stored twice, and has its checkpoint instead while it trains.
    results += 2 * sum(trained) + (CHECKPOINT - 2) * sum(sorted(trained)[-side_by_side:])
    return {Path(run.folder).resolve(): int(results), cache(): fetched}
