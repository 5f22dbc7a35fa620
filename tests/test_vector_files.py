import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import in_gensim
from slantlab.errors import InputError
from slantlab.io import files
from slantlab.io.vectors import read_vectors

WORDS, MATRIX = ["NA", '"', "自由", "007"], np.arange(12, dtype="f").reshape(4, 3) / 4 - 1
GLOVE = "".join(
    f"{w} {' '.join(map(str, row))}\n" for w, row in zip(WORDS, MATRIX, strict=True)
).encode()


def read(content, name="v.txt", **options):
    Path(name).write_bytes(content)
    return read_vectors(Path(name), **options)


def npz(**arrays):
    np.savez(buffer := io.BytesIO(), **arrays)
    return buffer.getvalue()


def zipped(name, content):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr(name, content)
    return buffer.getvalue()


def tarred(name, content):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        (info := tarfile.TarInfo(name)).size = len(content)
        archive.addfile(info, io.BytesIO(content))
    return buffer.getvalue()


FORMS = {
    "glove.txt": GLOVE,
    "word2vec.vec": b"4 3\n" + GLOVE.replace(b"\n", b" \n"),
    "tabs.vec": GLOVE.replace(b" ", b"\t").replace(b"\n", b"\t\n"),
    "word then tab.txt": b"".join(line.replace(b" ", b"\t", 1) for line in GLOVE.splitlines(True)),
    "wíndows file.txt": b"\xef\xbb\xbf4 3\r\n\r\n" + GLOVE.replace(b"\n", b"\r\n").rstrip(),
    "two spaces.txt": GLOVE.replace(b"NA ", b"NA  ").replace(b"007 ", b"007  "),
    "aligned.txt": b"4 3\n" + GLOVE.replace(b" ", b"  ").replace(b" -", b"-"),
    "duplicate.txt": GLOVE + b"NA 9 9 9\n",
    "v.txt.gz": gzip.compress(GLOVE, mtime=0),
    "v.bz2": bz2.compress(GLOVE),
    "v.txt.xz": lzma.compress(GLOVE),
    "v.zip": zipped("folder/glove.txt", GLOVE),
    "v.npz": npz(vocab=WORDS, embedding=MATRIX),
    "v.tar.gz": tarred("v.npz", npz(vocab=WORDS, embedding=MATRIX)),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_vectors(name):
    vectors = read(FORMS[name], name)
    assert vectors.words == WORDS
    np.testing.assert_array_equal(vectors.matrix, MATRIX)
    some = read_vectors(Path(name), only=["007", "absent"])
    assert (some.words, some.matrix.tolist()) == (["007"], MATRIX[3:].tolist())


@pytest.mark.parametrize("name", ["v.txt", "v.bin", "v.bin.gz"])
def test_files_from_gensim_read_as_it_wrote_them(name, monkeypatch):
    monkeypatch.setattr(files, "CHUNK_BYTES", 999)
    monkeypatch.setattr("slantlab.io.vectors.CHUNK_BYTES", 999)
    words = [f"词{n}" for n in range(500)]
    np.save("v.npy", matrix := np.random.default_rng(0).normal(size=(500, 20)).astype("f"))
    in_gensim(f"""
        written = KeyedVectors(20)
        written.add_vectors({words}, np.load("v.npy"))
        written.save_word2vec_format("{name}", binary={".bin" in name})""")
    vectors = read_vectors(Path(name))
    assert vectors.words == words
    np.testing.assert_array_equal(vectors.matrix, matrix)


def test_odd_tokens_are_kept_and_undecodable_ones_counted(caplog):
    odd = [". . .", "at name@domain.com", "\u3000", "a\xa0b", "windows 7"]
    vectors = read(
        GLOVE + "".join(f"{word} 1 2 3\n" for word in odd).encode() + b"\xe8\x87 1 2 3\n"
    )
    assert vectors.words == WORDS + odd
    assert "skipped 1 tokens" in caplog.text


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (b"5 3\n" + GLOVE, "v.txt", "line 1: the header promises 5 rows but the file has 4"),
        (b"4 4\n" + GLOVE, "v.txt", "line 2: expected 4 values, found 3"),
        (b"4 2\n" + GLOVE, "v.txt", "line 2: expected 2 values, found 3"),
        (b"2 2\na 1 2 3\nb 4 5 6\n", "v.txt", "line 2: expected 2 values, found 3"),
        (GLOVE[:-6], "v.txt", "line 4: expected 3 values, found 2"),
        (GLOVE + b"x 1 nan 2\n", "v.txt", "line 5: holds NaN"),
        (GLOVE + b"x 1 1e99 2\n", "v.txt", "line 5: holds NaN or an infinite"),
        (GLOVE + b"x 1 two 2\n", "v.txt", "line 5: holds a value that is not a number"),
        (b"9 189513\nx 0:1.5 7:0.2\n", "v.txt", "line 2: a sparse .ppmi. file"),
        (b"1 99999999\nx 1\n", "v.txt", "the limit is 1 to 10,000"),
        (b"", "v.txt", "holds no vectors"),
        (gzip.compress(GLOVE)[:-9], "v.gz", "damaged or cut short"),
        (b"2 1\na " + b"\0" * 4 + b"b \0", "v.bin", "promises 2 rows but the file has 1"),
        (npz(vocab=np.array(WORDS, object), embedding=MATRIX), "v.npz", "pickled.*text form"),
        (npz(vocab=WORDS, embedding=MATRIX + np.inf), "v.npz", "'NA' holds NaN or infinity"),
        (npz(vocab=WORDS[:2], embedding=MATRIX), "v.npz", "2 words but an array"),
        (b"".join(b"\xd7\xd4%d 1\n" % n for n in range(20)), "v.txt", "20 tokens are not UTF-8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_names_its_cause(content, name, message):
    with pytest.raises(InputError, match=f"^{name}.*{message}"):
        read(content, name)


def test_the_unpacked_size_has_a_limit(monkeypatch):
    monkeypatch.setattr(files, "MAX_UNPACKED_BYTES", 20)
    for name in ("v.zip", "v.txt.gz", "v.npz"):
        with pytest.raises(InputError, match="over the limit"):
            read(FORMS[name], name)


tokens = st.text(st.characters(codec="utf-8", exclude_characters=" \t\r\n\ufeff"), min_size=1)
values = st.lists(
    st.floats(width=32, allow_nan=False, allow_infinity=False), min_size=3, max_size=3
)


@settings(derandomize=True, deadline=None, database=None)
@given(
    st.dictionaries(tokens, values, min_size=1),
    st.sampled_from(["\n", " \n", "\r\n", "\n\n"]),
    st.booleans(),
)
def test_any_table_survives_a_text_file(table, end, header):
    lines = [f"{len(table)} 3"] * header + [
        " ".join([w, *map(repr, row)]) for w, row in table.items()
    ]
    vectors = read(end.join(lines).encode())
    assert dict(zip(vectors.words, vectors.matrix.tolist(), strict=True)) == table


@settings(derandomize=True, deadline=None, database=None)
@given(st.binary(max_size=40), st.sampled_from(list(FORMS)), st.integers(0, 300))
def test_damage_gives_vectors_or_a_message(noise, name, place):
    try:
        vectors = read(FORMS[name][:place] + noise + FORMS[name][place + len(noise) :], name)
    except InputError as error:
        assert str(error).startswith(name)  # noqa: PT017
    else:
        assert np.isfinite(vectors.matrix).all()


@pytest.mark.parametrize("name", ["word", ""])
def test_a_data_frames_header_is_no_vector(name):
    rows = [[name, *range(10)], ["word", *[0.5] * 10], ["b", *range(10)]]
    found = read("\n".join(" ".join(map(str, row)) for row in rows).encode())
    assert found.words == ["word", "b"]
    assert found.matrix[:, 1].tolist() == [0.5, 1]
