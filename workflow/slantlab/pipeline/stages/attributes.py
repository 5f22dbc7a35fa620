"""Gives each news its value of every attribute that the config names."""

from pathlib import Path

from slantlab.errors import InputError
from slantlab.io.names import Columns
from slantlab.news import known_attributes
from slantlab.news.formats import prepared
from slantlab.news.formats.tables import read_corpus


def make_attributes(
    tables: list[Path],
    training: Path,
    attributes: Path,
    names: list[str],
    layout: str,
    encoding: str,
    columns: Columns,
) -> None:
    """A column goes before the built-in attribute of its name."""
    news, made = read_corpus(tables, layout, names, encoding, columns), []
    for name in names:
        if name in news:
            made.append(known_attributes.column_attribute(name, news))
        elif name == "popularity":
            made.append(known_attributes.popularity(prepared.load_impressions(training), len(news)))
        elif name == "gender":
            made.append(known_attributes.gender(news["title"]))
        else:
            raise InputError(
                f"news.attributes: `{name}` is no column of {tables[0]}, nor popularity or gender"
            )
    prepared.save_attributes(made, attributes)
