"""Tables and word lists, as people and spreadsheets save them."""

import csv
import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from slantlab.embeddings.lexicons import read_antusd
from slantlab.embeddings.word_lists import read_word_lists
from slantlab.errors import InputError
from slantlab.io.chunks import read_chunks
from slantlab.io.csv_output import write_csv
from slantlab.io.results import read_result
from slantlab.io.tables import read_table


def table(text, name="t.csv", encoding="utf-8"):
    Path(name).write_bytes(text.encode(encoding))
    return read_table(Path(name), ["news_id", "sentiment"], encoding=encoding)


@pytest.mark.parametrize(
    "text",
    [
        "news_id,sentiment\n007,-0.5\nNA,1\n",
        "\ufeffnews_id,sentiment\r\n\r\n007,-0.5\r\nNA,1",
        "news_id,sentiment\r007,-0.5\rNA,1\r",
        "news_id;sentiment\n007;-0,5\nNA;1,0\n",
        "news_id\tsentiment\t\n007\t-0.5\t\nNA\t1\t\n",
        '"news_id"\t"sentiment"\n"007"\t"-0.5"\n"NA"\t"1"\n',
        'title\tnews_id\tsentiment\n"Quoted" start\t007\t-0.5\n"Open\tNA\t1\n',
        " News ID , Sentiment \n 007 , −0.5 \nNA, +1e0\n",
        'Scores, 2024,,\n,,\n,news_id,sentiment,notes\n0,007,"-0,5","a,\nb"\n,,,\n1,NA,1,\n',
        "news_id,sentiment\n007,-0.5\n\ufeffnews_id,sentiment\nNA,1\n",
        "sep=;\nsentiment;news_id\n-0,5;007\n1;NA\n",
    ],
)
def test_saved_forms_give_the_clean_table(text):
    found = table(text, "mes données.csv")
    assert found.text("news_id").tolist() == ["007", "NA"]
    assert found.numbers("sentiment").tolist() == [-0.5, 1]


@pytest.mark.parametrize("encoding", ["gb18030", "utf-16"])
def test_another_encoding_is_a_setting(encoding):
    assert table("news_id\tsentiment\n自由\t1\n", encoding=encoding).text("news_id").tolist() == [
        "自由"
    ]


def test_an_unknown_encoding_is_named():
    Path("t.csv").write_text("news_id\n1")
    with pytest.raises(InputError, match="unknown encoding: ansi"):
        read_table(Path("t.csv"), ["news_id"], encoding="ansi")


@pytest.mark.parametrize("title", ['"We will win', r'"A TV of 55\""'])
@pytest.mark.parametrize("later", ["plain", '"Never again" she said'])
def test_an_open_quote_does_not_swallow_the_rows_of_a_long_table(title, later):
    Path("t.csv").write_text(f"news_id,title\n1,a\n2,{title}\n3,b\n4,{later}\n5,c\n")
    with pytest.raises(InputError, match="line 3: unbalanced quotes"):
        [*read_chunks(Path("t.csv"), ["news_id"])]


def test_a_long_tables_cell_may_have_many_lines():
    speech, limit = 'He said, "no"\n' * 20_000 + "End", csv.field_size_limit()
    pd.DataFrame({"text": [speech, "b"]}).assign(year=1).to_csv("t.csv", index=False)
    (chunk,) = read_chunks(Path("t.csv"), ["text"])
    assert chunk.text("text").tolist() == [speech, "b"]
    assert csv.field_size_limit() == limit


def test_parquet_reads_like_text():
    pd.DataFrame({"News ID": [7, 8], "sentiment": [0.1, -1e-9], "tags": [[1], []]}).to_parquet(
        "t.parquet"
    )
    found = read_table(Path("t.parquet"), ["news_id", "sentiment"])
    assert found.text("news_id").tolist() == ["7", "8"]
    assert found.numbers("sentiment").tolist() == [0.1, -1e-9]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,score\n1,2\n", "line 1: expected a header with the columns news_id, sentiment"),
        ("news_id,sentiment\n\nN1,0,5\n", "line 3: expected 2 columns, found 3"),
        ("news_id,sentiment\nN1\n", "line 2: expected 2 columns, found 1"),
        ('news_id,sentiment\nN1,1\n"N2,1\nN3,1\n', "line 3: unbalanced quotes"),
        ("news_id,sentiment\nN1,1\nN2,\n", "line 3: `sentiment` is empty"),
        ("news_id,sentiment\nN1,inf\n", "line 2: `sentiment` is 'inf', not a number"),
        ("news_id;sentiment\nN1;0.5\nN2;1,234\n", "line 3: `sentiment` mixes decimal points"),
        ("news_id;sentiment\nN1;12\nN2;1,234\n", "line 3: `sentiment` is '1,234', which could"),
        ("news_id;sentiment\nN1;800\nN2;1.200\n", "line 3: `sentiment` is '1.200', which could"),
        ("news_id,sentiment\n1.23457E+15,1\n", "an id that was rounded"),
        ("news_id,sentiment\n1.23456789012346e+18,1\n", "an id that was rounded"),
        ("news_id,sentiment,Sentiment\nN1,1,2\n", "expected one column `sentiment`, found 2"),
        ("news_id,sentiment\n", "has no rows"),
    ],
)
def test_a_bad_table_names_its_line(text, message):
    with pytest.raises(InputError, match=f"^t.csv.*{message}"):
        table(text).numbers("sentiment")


def test_formulas_stay_text():
    words = ["=1+1", "+cmd", "-2+3", "@SUM(A1)", "-12", "007", "NA"]
    write_csv(pd.DataFrame({"word": words, "score": -1.5}), Path("t.csv"))
    cells = list(csv.reader(Path("t.csv").read_text().splitlines()))[1:]
    assert [row[0] for row in cells] == ["'=1+1", "'+cmd", "'-2+3", "'@SUM(A1)", *words[4:]]
    assert {row[1] for row in cells} == {"-1.5"}
    assert read_result(Path("t.csv"))["word"].tolist() == words
    assert read_table(Path("t.csv"), ["word"]).text("word").tolist() == words


ids = st.text(st.characters(categories=["L", "N", "P", "S"], exclude_characters="'"), min_size=1)


@settings(derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.tuples(ids, st.floats(allow_nan=False, allow_infinity=False)), min_size=1),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_any_rows_survive_the_csv_module(rows, delimiter, quoting):
    csv.writer(text := io.StringIO(), delimiter=delimiter, quoting=quoting).writerows(
        [("news_id", "sentiment"), *rows]
    )
    found = table(text.getvalue())
    assert list(zip(found.text("news_id"), found.numbers("sentiment"), strict=True)) == rows


def lists(targets):
    text = f"\ufefftargets:\r\n{targets}\r\nattributes: {{a: {{positive: [yes], negative: [no]}}}}"
    Path("w.yaml").write_text(text)
    return read_word_lists(Path("w.yaml"))


def test_yaml_words_stay_words():
    found = lists("  2020: {expect: null, words: [no, on, null, NA, 007, 1.0, ~, no]}")
    assert found.categories == {"2020": ["no", "on", "null", "NA", "007", "1.0", "~"]}
    assert found.targets["2020"].expect is None


@pytest.mark.parametrize(
    ("targets", "message"),
    [
        ("  A: {word: [a]}", "did you mean `words`"),
        ("  A: {words: [a]}\n  A: {words: [b]}", "line 3: .*`A` is given twice"),
        ("  A: {words: [自由，民主]}", "separate words with `,`"),
        ("  A: {expect: less, words: [a]}", "targets.A.expect"),
        ("\tA: {words: [a]}", "line 2: not valid YAML"),
    ],
)
def test_a_bad_word_list_names_its_cause(targets, message):
    with pytest.raises(InputError, match=f"^w.yaml.*{message}"):
        lists(targets)


def test_antusd_keeps_words_of_one_polarity():
    rows = [
        "好,1,2,1,0,0,0",
        "坏,-1,0,0,1,0,0",
        "好,-1,0,0,1,0,0",
        "混,0,1,0,1,0,0",
        "非,0,1,0,0,1,0",
        "错,0,0,0,1,0,1",
    ]
    Path("a.csv").write_text("\n".join(rows))
    assert read_antusd(Path("a.csv"))[:2] == (["好"], ["坏"])


@pytest.mark.parametrize("text", ["plain", 'with, a "mark"'])
def test_a_long_table_is_written_as_a_short_one_is(text, monkeypatch):
    table = pd.DataFrame({"id": ["=1+1", text, None, "007"], "value": [0.1, np.nan, 1e-20, 2]})
    write_csv(table, Path("short.csv"))
    monkeypatch.setattr("slantlab.io.csv_output.LONG", 0)
    write_csv(table, Path("long.csv"))
    short, long = (pd.read_csv(f"{name}.csv") for name in ("short", "long"))
    pd.testing.assert_frame_equal(long, short, check_exact=True)
    assert long["id"][:2].tolist() == ["'=1+1", text]
