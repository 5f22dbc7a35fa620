"""Finds the files of the config's `news.data`, in whichever layout they are."""

import re
from collections.abc import Mapping
from pathlib import Path

from slantlab.errors import InputError
from slantlab.pipeline.news_config import NewsStudy, TableData
from slantlab.pipeline.rules import Run

MIND_SIZES = ("mind-demo", "mind-small", "mind-large")
MIND_FILES = ("news.tsv", "behaviors.tsv", "entity_embedding.vec", "relation_embedding.vec")
# How the name of a split's folder may end, as in MINDsmall_train.
MIND_SPLITS = {"train": "train|training", "dev": "dev|val|valid|validation", "test": "test"}
# Our names for the splits, and EB-NeRD's.
EBNERD_SPLITS = {"train": "train", "dev": "validation"}


class LogFiles:
    """`layout` is `mind`, `ebnerd` or `table`. A table has `table`, and the others `by_split`.

    `dialect` is how the files are written, as the stages that read them take it.
    """

    def __init__(self, run: Run, study: NewsStudy) -> None:
        self.run, self.layout, data = run, "mind", study.data
        self.dialect: dict[str, object] = {"encoding": "utf-8", "columns": {}}
        self.splits, self.test_split, self.is_timed = ["train", "dev"], "dev", True
        self.news: list[str] = []
        self.table: dict[str, str] = {}
        self.by_split: dict[str, dict[str, str]] = {}
        self.archives: dict[str, str] = {}
        self.mind: dict[str, dict[str, str]] = {}
        if isinstance(data, TableData):
            self._find_tables(data, study.attributes)
        elif data == "synthetic":
            self._find_mind(Path(run.folder, "synthetic/news"), is_made=True)
        elif data in MIND_SIZES:
            self.archives = {s: run.locate(f"{data}-{s}", "news.data") for s in self.splits}
            self._find_mind(Path(run.folder, "news", data), is_made=True)
        elif not (folder := Path(data).expanduser()).is_dir():
            named = ", ".join(["synthetic", *MIND_SIZES])
            raise InputError(
                f"config: news.data: {folder} is not a folder, nor one of {named}. A log table "
                "is given as {log: FILE, news: FILE}"
            )
        elif (folder / "articles.parquet").exists():
            self._find_ebnerd(folder)
        else:
            folders = _split_folders(folder)
            self.splits = [*folders]
            self._find_mind(folder, is_made=False, folders=folders)

    def _find_tables(self, data: TableData, attributes: list[str]) -> None:
        from slantlab.news.formats.log_headers import check_headers  # it imports pandas

        self.layout, self.dialect = "table", {"encoding": data.encoding, "columns": data.columns}
        given = {"log": data.log, "histories": data.histories}
        self.table = {k: self.run.existing(f, f"news.data.{k}") for k, f in given.items() if f}
        self.news = [self.run.existing(data.news, "news.data.news")]
        files = {key: Path(file) for key, file in {**self.table, "news": self.news[0]}.items()}
        self.is_timed = "time" in check_headers(files, attributes, data.encoding, data.columns)

    def _find_ebnerd(self, folder: Path) -> None:
        self.layout, self.test_split = "ebnerd", EBNERD_SPLITS["dev"]
        self.news = [str(folder / "articles.parquet")]
        for ours, theirs in EBNERD_SPLITS.items():
            files = {name: folder / theirs / f"{name}.parquet" for name in ("behaviors", "history")}
            self.by_split[ours] = {n: self.run.existing(f, "news.data") for n, f in files.items()}

    def _find_mind(self, root: Path, is_made: bool, folders: Mapping[str, Path] = {}) -> None:
        """The files of a folder that the run makes need not exist yet."""
        self.root = root
        for split in self.splits:
            folder = folders.get(split, root / split)
            nested = list(folder.glob("*/news.tsv"))
            if len(nested) == 1 and not is_made and not (folder / "news.tsv").exists():
                folder = nested[0].parent  # some of MIND's zips unpack into a folder
            self.mind[split] = {
                name: str(folder / name)
                if is_made
                else self.run.existing(folder / name, "news.data")
                for name in MIND_FILES
                if is_made or name.endswith(".tsv") or (folder / name).exists()
            }
            self.by_split[split] = {"behaviors": self.mind[split]["behaviors.tsv"]}
        self.news = self.of_all_splits("news.tsv")

    def of_all_splits(self, name: str) -> list[str]:
        """Such files of a MIND folder."""
        return [files[name] for files in self.mind.values() if name in files]

    @property
    def inputs(self) -> list[str]:
        groups = [*self.mind.values(), *self.by_split.values(), self.table]
        files = [*self.news, *(file for group in groups for file in group.values())]
        return list(self.archives.values() or dict.fromkeys(files))


def _split_folders(root: Path) -> dict[str, Path]:
    """A test split must be named as the training one is, since each size numbers its own news."""
    inside, found, prefix = sorted(each for each in root.iterdir() if each.is_dir()), {}, ".*[ _-]|"
    for split, endings in MIND_SPLITS.items():
        named = [each for each in inside if re.fullmatch(f"(?i)({prefix})({endings})", each.name)]
        named = [root / split] if root / split in inside else named
        if len(named) > 1 or not (named or split == "test"):
            there = " and ".join(each.name for each in named) or "none"
            raise InputError(
                f"config: news.data: {root} needs one unpacked folder like `{split}` or "
                f"`MINDsmall_{split}`, and has {there}"
            )
        if named:
            found[split] = named[0]
        if split == "dev":
            prefix = re.escape(re.sub("[A-Za-z]+$", "", found["train"].name))
    return found
