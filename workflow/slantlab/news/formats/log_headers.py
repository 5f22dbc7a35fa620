"""Checks the headers of a log's tables together, before any job reads their rows."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from slantlab.errors import InputError
from slantlab.io.chunks import read_names
from slantlab.io.names import Aliases, Columns
from slantlab.news.formats import ebnerd
from slantlab.news.formats.histories import TIME_LOOKALIKES
from slantlab.news.formats.tables import is_mind_news
from slantlab.news.models.catalogue import READABLE
from slantlab.news.numbering import columns_for

# The required columns of each table, and the optional ones.
HEADERS = {
    "log": (["user_id", "news_id"], ["time", "impression_id", "clicked"]),
    "histories": (["user_id", "news_id"], ["time", "clicked"]),
    "news": (["news_id", "title"], ["sentiment", *columns_for(READABLE)]),
}
# Without the right name, such a column would be ignored, and the log would mean something else.
MISNAMED = {
    **dict.fromkeys(["click", "label", "is_click", "is_clicked"], "clicked"),
    **dict.fromkeys(TIME_LOOKALIKES, "time"),
}


def check_headers(
    files: Mapping[str, Path], attributes: Sequence[str], encoding: str, columns: Columns
) -> list[str]:
    """Returns the log's columns. `files` are by the keys of `HEADERS`."""
    aliases, names, faults = Aliases(columns, "news.data.columns"), {}, []
    for key, path in files.items():
        try:
            if key != "news" or not _has_fixed_columns(path, encoding, aliases):
                names[key] = read_names(path, *HEADERS[key], encoding, aliases)
        except InputError as error:
            faults.append(str(error))
    faults += [
        f"{files[key]}: has `{theirs}` but no `{ours}`. If it is that, add `columns: "
        f"{{{ours}: {theirs}}}` to news.data; if not, remove it"
        for key in ("log", "histories")
        for theirs, ours in MISNAMED.items()
        if theirs in names.get(key, []) and ours not in names[key]
    ]
    if faults:
        raise InputError("\n".join(faults))
    known = [name for both in HEADERS.values() for part in both for name in part]
    aliases.require_used([*known, *attributes])
    return names["log"]


def _has_fixed_columns(news: Path, encoding: str, aliases: Aliases) -> bool:
    return is_mind_news(news, encoding, aliases) or ebnerd.is_articles(news)
