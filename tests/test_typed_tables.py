"""Workbooks, JSON lines and Parquet give what the same table gives as CSV."""

import gzip
import json
import uuid
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import slantlab
from slantlab.embeddings.sources.documents import read_documents
from slantlab.errors import InputError
from slantlab.io.chunks import read_chunks
from slantlab.io.names import Aliases
from slantlab.io.tables import read_table
from slantlab.io.times import parse_times
from slantlab.news.formats.title_vectors import read_title_vectors

COLUMNS = ["news_id", "sentiment"]
HEADER, ROWS = [" News ID ", "Sentiment"], [["007", -0.5], [12345678901, 1]]


def workbook(*sheets, name="t.xlsx", edit=lambda book: None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet(f"s{number}")
        for row in rows:
            sheet.append(row)
    edit(book)
    book.save(name)
    return Path(name)


def written(text, name="t.jsonl"):
    content = text.encode()
    Path(name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    return Path(name)


def parquet(**columns):
    pq.write_table(pa.table(columns), "t.parquet")
    return Path("t.parquet")


def hide_the_second(book):
    book["s1"].sheet_state = "hidden"


RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
LINES = [json.dumps(record) for record in RECORDS]
SAVED = {
    "a sheet": lambda: workbook([HEADER, *ROWS]),
    "a title, margins and gaps": lambda: workbook(
        [["Scores"], [], [None, *HEADER, "notes"], [None, *ROWS[0], "a"], [], [None, *ROWS[1]]]
    ),
    "after a cover sheet": lambda: workbook([["About"]], [HEADER, *ROWS], name="T.XLSX"),
    "beside a hidden copy": lambda: workbook([HEADER, *ROWS], [HEADER], edit=hide_the_second),
    "beside an empty box": lambda: workbook(
        [HEADER, *ROWS], edit=lambda book: book.active.merge_cells("D2:D3")
    ),
    "whole floats": lambda: written("\n".join(LINES).replace("901,", "901.0,")),
    "one long line": lambda: written(json.dumps(RECORDS, separators=(" " * 2**23 + ",", ":"))),
    "numbers as text": lambda: workbook([HEADER, [" 007", "-0,5"], ["12345678901", "1"]]),
    "lines": lambda: written("\n".join(LINES)),
    "lines from Windows": lambda: written("\ufeff" + "\r\n\r\n".join(LINES) + "\r\n", "t.json"),
    "packed lines": lambda: written("\n".join(LINES), "t.ndjson.gz"),
    "other keys": lambda: written(f'{LINES[0][:-1]}, "more": {{"a": [1]}}}}\n{LINES[1]}'),
    "an array": lambda: written(json.dumps(RECORDS, indent=2), "t.json"),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("read", [read_table, lambda *given: next(read_chunks(*given))])
def test_saved_forms_give_the_clean_table(saved, read):
    found = read(SAVED[saved](), COLUMNS)
    assert found.text("news_id").tolist() == ["007", "12345678901"]
    assert found.numbers("sentiment").tolist() == [-0.5, 1]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: workbook([["id", "score"]]), "expected a header with the columns news_id"),
        (lambda: workbook([HEADER]), "has no rows"),
        (lambda: workbook([HEADER, *ROWS], [HEADER, *ROWS]), "the sheets 's0' and 's1'"),
        (lambda: workbook([[], HEADER, ["N1", "#DIV/0!"]]), "row 3: `sentiment` is empty"),
        (lambda: workbook([HEADER, ["N1", "=1-2"]]), "formulas .* that were never calculated"),
        (lambda: workbook([HEADER, [2**60, 1]]), "row 2: `news_id` is a number of over 15 digits"),
        (lambda: written("news_id,sentiment", "t.xlsx"), "not a whole workbook"),
        (lambda: written(f"{LINES[0]}\n\n{LINES[1][:-1]}"), "line 3: not valid JSON"),
        (lambda: written(f"{LINES[0]}\n7"), "line 2: expected a record"),
        (lambda: written(f'{LINES[0]}\n{{" News ID ": 1}}'), "line 2: `sentiment` is empty"),
        (lambda: written('{"news_id": 1, "sentiment": NaN}'), "line 1: `sentiment` is empty"),
        (lambda: written('{"news_id": {"0": 1}, "sentiment": 1}'), "neither text nor numbers"),
        (lambda: written('{"id": 1}'), "expected one column `news_id`"),
        (lambda: written("[{}, ", "t.json"), "not valid JSON"),
        (lambda: parquet(news_id=[1], sentiment=[np.nan]), "row 1: `sentiment` is empty"),
    ],
)
def test_a_bad_table_names_its_cause(make, message):
    with pytest.raises(InputError, match=rf"^t\..*{message}"):
        read_table(make(), COLUMNS).numbers("sentiment")


def test_a_key_that_appears_only_late_is_not_dropped(monkeypatch):
    monkeypatch.setattr("slantlab.io.json_lines.CHUNK_BYTES", 1)
    path = written('{"news_id": 1}\n{"news_id": 2, "note": 1}\n{"news_id": 3, "system": "b"}')
    assert len(read_table(path, ["news_id"]).cells) == 3
    with pytest.raises(InputError, match="line 3: has `system`, which the first ones all lack"):
        read_table(path, ["news_id"], ["system"])


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (pa.array([7.0, 12345678901234.0]), ["7", "12345678901234"]),
        (pa.array([2**63 + 1], pa.uint64()), [str(2**63 + 1)]),
        (pa.array([Decimal("70.00"), Decimal(0)], pa.decimal128(38, 18)), ["70", "0"]),
        (pa.array(["a"]).dictionary_encode(), ["a"]),
        (pa.array([b"a"]), ["a"]),
        (pa.array([uuid.UUID(int=7).bytes], pa.uuid()), [str(uuid.UUID(int=7))]),
    ],
)
def test_an_id_of_any_type_reads_as_it_would_be_typed(column, expected):
    assert read_table(parquet(news_id=column), ["news_id"]).text("news_id").tolist() == expected


def test_a_frames_categories_of_numbers_read_as_numbers_do():
    frame = pd.DataFrame({"news_id": pd.Categorical([7.0, 8.5])})
    assert read_table(frame, ["news_id"]).text("news_id").tolist() == ["7", "8.5"]


NOON, DAY = datetime(2024, 2, 1, 12, 30, 5), date(2024, 2, 1)
IN_OSLO = NOON.replace(tzinfo=UTC).astimezone(timezone(timedelta(hours=1)))


@pytest.mark.parametrize(
    ("make", "expected"),
    [
        (lambda: parquet(time=pa.array([NOON], pa.timestamp("ns"))), [NOON]),
        (lambda: parquet(time=pa.array([IN_OSLO], pa.timestamp("ms", "Europe/Oslo"))), [NOON]),
        (lambda: parquet(time=[DAY]), [DAY]),
        (lambda: workbook([["time"], [NOON], [DAY]]), [NOON, DAY]),
        (lambda: written('{"time": 1706790605000}'), [NOON]),
    ],
)
def test_times_of_any_type_are_read_in_utc(make, expected):
    table = read_table(make(), ["time"])
    assert parse_times(table, table.text("time")).tolist() == [*pd.to_datetime(expected)]


@pytest.mark.parametrize("form", ["merged cells", "json lists", "parquet lists", "parquet index"])
def test_an_audit_reads_each_form_of_lists(form):
    news = pd.DataFrame({"news_id": [0, 1, 2, 3], "sentiment": [-1, -0.5, 0.5, 0.2]})
    wide = pd.DataFrame({"user_id": ["a", "b"], "news_id": [[0, 1], [2, 0]]})
    long = wide.explode("news_id").assign(rank=[1, 2, 1, 2]).set_index(["user_id", "rank"])
    name, write = {
        "merged cells": ("t.xlsx", long.to_excel),
        "json lists": ("t.jsonl", lambda name: wide.to_json(name, orient="records", lines=True)),
        "parquet lists": ("t.parquet", wide.to_parquet),
        "parquet index": ("t.parquet", long.to_parquet),
    }[form]
    write(name)
    news.to_excel("news.xlsx")
    found = slantlab.audit(name, "news.xlsx", k=[1, 2]).bias
    assert found["bias"].tolist() == pytest.approx([-0.25 + 0.2, -0.5 + 0.2])


def test_a_corpus_and_title_vectors_may_be_such_tables():
    speeches = pd.DataFrame({"Text": ["a b", "c", "d"], "year": [2016, 2020, 2016]})
    speeches.to_excel("c.xlsx")
    speeches.to_json("c.jsonl", orient="records", lines=True)
    for name in ("c.xlsx", "c.jsonl"):
        assert [*read_documents(Path(name), "utf-8", None, {"year": ["2016"]})] == ["a b", "d"]
    ids, matrix = read_title_vectors(written('{"news_id": 7, "vector": [3, -4e0]}'))
    assert ids.tolist() == ["7"]
    np.testing.assert_allclose(matrix, [[0.6, -0.8]], atol=1e-3)


def test_lists_and_news_may_be_two_sheets_of_one_workbook():
    lists = [["Nutzer", "Artikel", "rank"], ["a", 1, 1]]
    book = workbook(lists, [["Artikel", "sentiment"], [1, -1], [2, 0.5]])
    with pytest.raises(InputError, match=r"no `news_id` among \['Nutzer', .*news_id=YOURS"):
        slantlab.audit(book, book)
    found = slantlab.audit(book, book, columns={"user_id": "Nutzer", "news_id": "Artikel"})
    assert found.bias["bias"].tolist() == [-0.75]


@pytest.mark.parametrize("name", ["scores.xls", "scores.ods"])
def test_the_other_workbooks_are_read_too(name):
    table = read_table(Path(__file__).with_name("workbooks") / name, COLUMNS)
    assert table.cells.to_numpy().tolist() == [["007", "-0.5"], ["12345678901", "1"]]


POOL = pd.DataFrame({"news_id": [*"abcd"], "sentiment": [-1, -0.5, 0.5, 1]})


def test_lists_of_categories_neither_drop_nor_repeat_a_news():
    lists = pd.DataFrame({"user_id": ["u"], "news_id": "a", "rank": 1})
    found = slantlab.audit(lists, parquet(**POOL, category=[["x"], [], None, ["y"]]))
    assert found.bias["bias"].tolist() == [-1]
    assert {*found.topics["topic"]} == {"x", "y"}
    with pytest.raises(InputError, match="row 2: `category` holds several values"):
        slantlab.audit(lists, parquet(**POOL, category=[["x"], ["x", "y"], [], []]))
    with pytest.raises(InputError, match=r"news: a column mixes kinds of value .*category"):
        slantlab.audit(lists, POOL.assign(category=[["x"], "y", "y", 1]))


def test_a_damaged_parquet_page_names_its_file():
    content = (path := parquet(**POOL)).read_bytes()
    path.write_bytes(content[:4] + b"\xff" * 20 + content[24:])
    with pytest.raises(InputError, match=r"t\.parquet: damaged"):
        read_table(path, COLUMNS)


@pytest.mark.parametrize("name", ["joined.csv", "joined.xlsx", "joined.parquet"])
def test_a_repeated_header_is_left_out_in_any_format_and_under_the_users_names(name):
    header, path = ["Reader (id)", "News-ID"], Path(name)
    joined = pd.DataFrame([["ann", "a"], header, ["Reader (id)", "g"]], columns=header)
    getattr(joined, f"to_{path.suffix[1:].replace('xlsx', 'excel')}")(path, index=False)
    wanted, aliases = ["user_id", "news_id"], Aliases({"user_id": "reader (id)"})
    for table in (
        read_table(path, wanted, aliases=aliases),
        *read_chunks(path, wanted, aliases=aliases),
    ):
        assert table.cells.to_numpy().tolist() == [["ann", "a"], ["Reader (id)", "g"]]


def test_a_lone_column_may_hold_its_own_name_unless_it_is_of_ids():
    for name, kept in {"word": ["a", "word", "b"], "news_id": ["a", "b"]}.items():
        Path("one.csv").write_text(f"{name}\na\n{name}\nb\n")
        assert read_table(Path("one.csv"), [name]).cells[name].tolist() == kept
