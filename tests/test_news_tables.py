"""A table of news holds its news and nothing else."""

from pathlib import Path

import pandas as pd
import pytest

import slantlab
from slantlab.errors import InputError
from slantlab.news.formats.tables import read_news

LISTS = pd.DataFrame({"user_id": ["u"], "news_id": "a", "rank": 1})


def audit(text, **options):
    Path("news.txt").write_text(text)
    return slantlab.audit(LISTS, "news.txt", **options)


@pytest.mark.parametrize("header", ["id title section author", "Artikel Titel Ressort Autor"])
def test_another_table_of_eight_columns_is_not_taken_for_minds(header):
    rows = [f"{header} w x y z", "a Murder x Best 1 2 3 4", "b Table x Hope 1 2 3 4"]
    text = "\n".join(rows).replace(" ", "\t")
    with pytest.raises(InputError, match="finds no `news_id`"):
        audit(text)
    columns = dict(zip(["news_id", "title"], header.split(), strict=False))
    assert audit(text, columns=columns).bias["bias"][0] < -0.3


def test_a_note_below_the_news_is_refused():
    with pytest.raises(InputError, match="line 4: a note in the first column"):
        audit("news_id,title\na,Murder\nb,Table\nSource: our archive,\n")


def test_news_without_a_title_are_counted_in_a_note():
    assert "2 of them have no title" in audit("news_id,title\na,Murder\nb,\nc,NA\n").notes[1]


def test_a_missing_title_is_not_read_as_a_word():
    news = pd.DataFrame({"news_id": [*"abc"], "title": ["NA", "null", "Null result"]})
    assert read_news([news], ["title"], [], "utf-8")["title"].tolist() == ["", "", "Null result"]


def test_a_missing_title_is_not_read_as_a_word_in_minds_layout():
    rows = [("a", "Murder"), ("b", "NA"), ("c", "")]
    text = "".join(f"{news}\tx\ty\t{title}\tNA\turl\t[]\t[]\n" for news, title in rows)
    assert "2 of them have no title" in audit(text).notes[1]
    news = read_news([Path("news.txt")], ["title"], ["abstract"], "utf-8")
    assert news[["title", "abstract"]].to_numpy().tolist() == [["Murder", ""], ["", ""], ["", ""]]


def test_r_s_missing_value_is_no_topic():
    found = audit("news_id,sentiment,category,subcategory\na,-1,x,NA\nb,1,y,NA\nc,0,NA,NA\n")
    assert {*found.topics["topic"]} == {"x", "y"}
