"""A file in a format that is not read is refused by that format's name."""

import gzip
import pickle
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import slantlab
from helpers import in_gensim
from slantlab.errors import InputError
from slantlab.io.chunks import read_chunks
from slantlab.io.hub import find_model
from slantlab.io.tables import read_table
from slantlab.io.vectors import read_vectors
from slantlab.news.formats.mind import read_news

POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 41202121\n"
WORDS, NAMES = ["sun", "雨", "wind"], ["v.bin", "v.w2v", "v.txt", "vectors", "v.model.gz"]
FRAME = pd.DataFrame({"news_id": ["N1"]})


@pytest.fixture(scope="module")
def by_gensim(tmp_path_factory):
    in_gensim(
        f"""
        for dimension in (2, 300):
            keyed = KeyedVectors(dimension)
            keyed.add_vectors({WORDS}, np.random.default_rng(0).normal(size=(3, dimension)))
            np.save(str(dimension), keyed.vectors)
            for name in {NAMES}:
                for binary in (True, False):
                    keyed.save_word2vec_format(f"{{dimension}}{{binary}}{{name}}", binary=binary)
        keyed.save("v.kv")
        keyed.save("v.kv.gz")
        fasttext.save_facebook_model(FastText([["a", "b"]], min_count=1, bucket=9), "v.bin")""",
        folder := tmp_path_factory.mktemp("gensim"),
    )
    return folder


def database(name):
    with closing(sqlite3.connect(name)) as connection:
        FRAME.to_sql("news", connection)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("binary", [True, False])
@pytest.mark.parametrize("dimension", [2, 300])
def test_word2vec_is_read_under_any_name(by_gensim, name, binary, dimension):
    shutil.copy(by_gensim / f"{dimension}{binary}{name}", name)
    found = read_vectors(Path(name))
    assert found.words == WORDS
    np.testing.assert_array_equal(found.matrix, np.load(by_gensim / f"{dimension}.npy"))


@pytest.mark.parametrize(
    ("name", "write", "message"),
    [
        ("v.kv", None, "a gensim pickle.*save_word2vec_format"),
        ("v.kv.gz", None, "a gensim pickle"),
        ("v.pkl", lambda name: Path(name).write_bytes(pickle.dumps({})), "a pickle"),
        ("v.npy", lambda name: np.save(name, np.eye(2)), "a NumPy array.*savez"),
        ("v.bin", None, "a fastText model. Give its .vec"),
        ("v.parquet", FRAME.to_parquet, "a table, but a text file is needed"),
    ],
)
def test_other_vector_formats_are_named(by_gensim, name, write, message):
    write(name) if write else shutil.copy(by_gensim / name, name)
    with pytest.raises(InputError, match=f"^{name}: is {message}"):
        read_vectors(Path(name))


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (FRAME.to_parquet, "a Parquet file. End its name"),
        (FRAME.to_feather, "a Feather file"),
        (lambda name: FRAME.to_stata(name, version=118), "a file of Stata"),
        (lambda name: FRAME.to_excel(Path("t.xlsx")) or Path("t.xlsx").rename(name), "a zip"),
        (
            lambda name: Path(name).write_bytes(gzip.compress(b"news_id\nN1")),
            "compressed with gzip",
        ),
        (database, "an SQLite database"),
    ],
)
def test_other_table_formats_are_named(write, message):
    write("t.csv")
    with pytest.raises(InputError, match=f"^t.csv: is {message}"):
        read_table(Path("t.csv"), ["news_id"])


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("news.tsv", lambda path: read_news([path])),
        ("news.tsv", lambda path: slantlab.audit(FRAME, path)),
        ("log.parquet", lambda path: next(read_chunks(path, ["news_id"]))),
        ("log.xlsx", lambda path: read_table(path, ["news_id"])),
        ("vectors.txt.gz", read_vectors),
        ("vectors.zip", read_vectors),
        ("model.safetensors", lambda path: find_model(".")),
        ("weights.safetensors", lambda path: slantlab.load(".")),
    ],
)
def test_a_git_lfs_pointer_is_named_wherever_it_stands_in(name, read):
    Path(name).write_text(POINTER)
    Path("config.json").write_text("{}")
    with pytest.raises(InputError, match=f"{name}: is a Git LFS pointer.*git lfs pull"):
        read(Path(name))
