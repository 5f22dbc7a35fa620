"""Tells a file by its first bytes, so that one in the wrong format is refused by its real name."""

import re
from pathlib import Path
from typing import NamedTuple

from slantlab.errors import InputError

START_BYTES = 128
PARQUET, JSON_LINES = (".parquet", ".pq"), (".jsonl", ".ndjson", ".json")
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
TABLE_SUFFIXES = (".csv", ".tsv", *PARQUET, *JSON_LINES, *WORKBOOKS)
OTHER_SUFFIXES = (
    ".txt",
    ".vec",
    ".bin",
    ".w2v",
    ".npz",
    ".npy",
    ".gz",
    ".bz2",
    ".xz",
    ".zip",
    ".tgz",
)

EXPORT = "Export it as CSV, Parquet or text"
POINTER = rb"version https://git-lfs"


class Signature(NamedTuple):
    """`read_as` are the endings of a name under which it is read."""

    start: bytes
    called: str
    remedy: str
    read_as: tuple[str, ...] = ()


SIGNATURES = (
    Signature(POINTER, "a Git LFS pointer, not the file itself", "Run `git lfs pull`"),
    Signature(
        rb"\x80[\x02-\x05].*gensim",
        "a gensim pickle, which could run code if it were opened",
        "If you trust it, load it in gensim and call its vectors' `save_word2vec_format`",
    ),
    Signature(rb"\x80[\x02-\x05]", "a pickle, which could run code if it were opened", EXPORT),
    Signature(
        rb"\xba\x16\x4f\x2f",
        "a fastText model",
        "Give its .vec file, or convert it with gensim's `load_facebook_vectors` and "
        "`save_word2vec_format`",
    ),
    Signature(
        rb"\x93NUMPY",
        "a NumPy array, which holds no words",
        "Save both with `numpy.savez(file, vocab=words, embedding=array)`",
    ),
    Signature(rb"PAR1\x15", "a Parquet file", "End its name with .parquet", PARQUET),
    Signature(
        rb"PK\x03\x04",
        "a zip archive, or a workbook or document",
        "End its name with .zip, .xlsx or .npz if it is one of those",
        (*WORKBOOKS, ".npz"),
    ),
    Signature(
        rb"\xd0\xcf\x11\xe0",
        "an old or password-protected Office file",
        "Save it as .xlsx without a password",
        (".xls",),
    ),
    Signature(rb"\x1f\x8b", "compressed with gzip", "End its name with .gz"),
    Signature(rb"BZh\d1AY&SY", "compressed with bzip2", "End its name with .bz2"),
    Signature(rb"\x28\xb5\x2f\xfd", "compressed with Zstandard", "Unpack it with `unzstd`"),
    Signature(rb"ARROW1\0", "a Feather file", EXPORT),
    Signature(rb"SQLite format 3\0", "an SQLite database", EXPORT),
    Signature(rb"<stata_dta>|\$FL[23]@|RD[XA]\d\n|X\n\0\0", "a file of Stata, SPSS or R", EXPORT),
    Signature(rb"%PDF-", "a PDF", EXPORT),
)


def names_a_file(name: str | Path) -> bool:
    """Even a missing one. So it is not taken for a model on the hub."""
    path = Path(name).expanduser()
    return path.is_file() or path.suffix.lower() in (*TABLE_SUFFIXES, *OTHER_SUFFIXES)


def require_readable(path: Path, start: bytes, name: str = "") -> None:
    """`name` is that of the file inside, if `path` is packed."""
    for signature in SIGNATURES:
        if re.match(signature.start, start[:START_BYTES], re.DOTALL):
            if name.endswith(signature.read_as):
                return
            raise InputError(f"{path}: is {signature.called}. {signature.remedy}")


def require_no_pointer(path: Path) -> None:
    """A clone without Git LFS has a few lines of text in place of each large file."""
    with path.open("rb") as file:
        if (start := file.read(START_BYTES)).startswith(POINTER):
            require_readable(path, start)
