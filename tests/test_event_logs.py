"""Logs and histories whose rows mean something else than they seem to."""

from pathlib import Path

import pandas as pd
import pytest

import slantlab
from helpers import RELEASED
from slantlab import InputError
from slantlab.news.formats.histories import read_histories
from slantlab.news.formats.log_headers import check_headers
from slantlab.news.pools import Pool
from slantlab.news.recommend import recommend_all
from small_log import LOG, prepare

READ = "user_id,news_id,clicked\nann,a,0\nann,g,1\nann,c,0\n"


def test_what_was_not_clicked_is_in_no_history():
    assert prepare(LOG, histories=READ)[0][0][2] == ["g"]
    news = pd.DataFrame({"news_id": [*"agc"], "sentiment": [-1, 0.5, -1]})
    lists = pd.DataFrame({"user_id": ["ann"], "news_id": "a", "rank": 1})
    assert slantlab.audit(lists, news, "histories.csv").users["history"].tolist() == [0.5]
    Path("histories.csv").write_text(READ.replace(",1", ",0"))
    with pytest.raises(InputError, match="has no click"):
        slantlab.audit(lists, news, "histories.csv")


def test_a_repeated_header_is_no_user():
    pool = Pool(pd.Index([*"agc"]))
    Path("joined.csv").write_text("\ufeffUser ID, News ID\nann,a\n\ufeffUser ID, News ID\nbob,g\n")
    read = read_histories(Path("joined.csv"), pool, "utf-8")
    assert (read.users.tolist(), read.news.values.tolist()) == (["ann", "bob"], [0, 1])
    lines = LOG.splitlines(keepends=True)
    assert prepare("".join([*lines[:2], lines[0], *lines[2:]])) == prepare(LOG)


@pytest.mark.parametrize("name", ["timestamp", "day", "impression_time"])
def test_histories_with_times_under_another_name_are_refused(name):
    files = {name: Path(f"{name}.csv") for name in ("log", "histories")}
    files["log"].write_text(LOG)
    files["histories"].write_text(f"user_id,news_id,{name}\nann,a,2024-03-20\n")
    with pytest.raises(InputError, match=rf"histories\.csv: has `{name}` but no `time`"):
        check_headers(files, [], "utf-8", {})
    model = slantlab.load(next(RELEASED.rglob("models/nrms/0")))
    news = pd.DataFrame({"news_id": ["a"], "title": "A title"})
    with pytest.raises(InputError, match=f"have `{name}` but no `time`"):
        recommend_all(model, [news], files["histories"], 1, "utf-8")


def test_a_display_and_its_click_do_not_count_as_two_candidates():
    displays = "".join(LOG.replace(",1\n", ",0\n").splitlines(keepends=True)[1:])
    with pytest.raises(InputError, match="would count as both"):
        prepare(LOG + displays)
    events = pd.DataFrame({"news_id": [*"aba"], "clicked": [0, 0, 1], "score": [9, 1, 9]})
    events = events.assign(impression_id=1, user_id="u")
    with pytest.raises(InputError, match="would count as both"):
        slantlab.score(events, events)


def test_one_coincidence_does_not_make_late_clicks_a_log_of_choices():
    late = "".join(f"cy,a,2024-03-14 09:{n:02}:05,1\n" for n in range(60))
    with pytest.raises(InputError, match="next to no impression has both"):
        prepare(LOG + late)


def test_anonymous_rows_are_not_one_reader():
    with pytest.raises(InputError, match="line 4: `user_id` is missing"):
        prepare(LOG.replace("bob", "NA"))
