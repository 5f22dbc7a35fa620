"""The command line. Each command imports what it needs, so that the others start fast."""

import logging
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

import slantlab
from slantlab.errors import InputError
from slantlab.io.progress import Progress
from slantlab.pipeline.commands import COMMANDS
from slantlab.pipeline.imports import import_quickly

if TYPE_CHECKING:
    import pandas as pd

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, path_type=Path)
FILE_OR_FOLDER = click.Path(exists=True, path_type=Path)
HISTORIES = "Clicks (user_id, news_id), or a behaviors.tsv."
ENCODING = click.option("--encoding", default="utf-8", show_default=True, help="Of the tables.")
SCORER = click.option(
    "--scorer",
    help="vader, multilingual, column, a text classifier's name or folder, or a file of scores. "
    "Without it, a `sentiment` column wins, or else VADER.",
)
SCALE = click.option("--scale", help="Of a column or file of scores, worst to best: such as 0..1.")


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except (InputError, OSError) as error:
            _say("")
            raise click.ClickException(str(error)) from error


class Messages(logging.Handler):
    """Shows warnings and, on a terminal, a long step's progress."""

    def emit(self, record: logging.LogRecord) -> None:
        if isinstance(record.msg, Progress):
            _say("", status=str(record.msg))
        elif record.levelno >= logging.INFO:
            _say(self.format(record) + "\n")


def _numbers(_: click.Context, __: click.Parameter, text: str | None) -> list[int] | None:
    try:
        return None if text is None else [int(part) for part in text.split(",")]
    except ValueError:
        raise click.BadParameter("give whole numbers, such as 5,10") from None


def _pairs(_: click.Context, __: click.Parameter, texts: tuple[str, ...]) -> dict[str, list[str]]:
    columns: dict[str, list[str]] = {}
    for ours, _sign, theirs in (text.partition("=") for text in texts):
        if not theirs:
            raise click.BadParameter("give both names, as in news_id=article_id")
        columns.setdefault(ours, []).append(theirs)
    return columns


@click.group(cls=Commands, commands=COMMANDS)
@click.version_option(slantlab.__version__)
def main() -> None:
    """Measure how slant enters news recommenders and word embeddings."""
    logging.getLogger("slantlab").setLevel(logging.DEBUG)
    logging.getLogger("slantlab").handlers = [Messages()]


@main.command()
@click.argument("model", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--news",
    type=FILE_OR_FOLDER,
    multiple=True,
    required=True,
    help="The news to choose from, with those in the histories: a table, news.tsv or MIND folder.",
)
@click.option("--histories", type=FILE, required=True, help=HISTORIES)
@click.option("--k", type=click.IntRange(1), default=10, show_default=True)
@click.option("--out", type=NEW_FILE, required=True, help="The CSV file to write.")
@click.option("--code", type=FILE, help="For a model of your own, its Python file.")
@click.option("--encoder", help="Where its text model now is, or a file of further title vectors.")
@ENCODING
def recommend(
    model: Path,
    news: tuple[Path, ...],
    histories: Path,
    k: int,
    out: Path,
    code: Path | None,
    encoder: str | None,
    encoding: str,
) -> None:
    """Write each user's top K by the trained MODEL, which is a folder."""
    _keep_inputs(out, histories, *news)
    recommend_all = import_quickly("slantlab.news.recommend:recommend_all")
    device = import_quickly("slantlab.pipeline.process:choose_device")()
    loaded = slantlab.load(model, code, str(device), encoder)
    table = recommend_all(loaded, news, histories, k, encoding)
    _write(table, out)
    click.echo(
        f"Wrote the top {table['rank'].max()} of {table['user_id'].nunique():,} users to {out}"
    )


@main.command()
@click.argument("vectors", type=click.Path(path_type=Path))
@click.argument("reference", type=click.Path(path_type=Path))
@click.option("--words", type=FILE, required=True, help="Target and attribute words (YAML).")
@click.option(
    "--out", type=NEW_FILE, required=True, help="The CSV file; its figure and LaTeX go beside it."
)
@click.option("--placebos", type=click.IntRange(1000), default=1000, show_default=True)
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@click.option("--frequent-words", type=FILE, help="A vocabulary for transformers: a word a line.")
def compare(vectors: Path, reference: Path, words: Path, out: Path, **options: object) -> None:
    """Test whether VECTORS rate words differently from REFERENCE.

    Each is a file of vectors, a folder under a run's embeddings/vectors/, or a transformer's
    folder or name.
    """
    given = (vectors, reference, words, options["frequent_words"])
    _keep_inputs(out, *(path for path in given if isinstance(path, Path) and path.exists()))
    show = import_quickly("slantlab.report.comparison")
    table = import_quickly("slantlab:compare")(vectors, reference, words, **options)
    _write(table, out)
    _show(show.overview(table))
    click.echo("\n".join(["", *show.summary(table)]))
    click.echo(f"Figure and tables: {', '.join(map(str, show.write_beside(table, out)))}")


@main.command()
@click.argument("arguments", nargs=-1, required=True, metavar="WORD... VECTORS...")
@click.option("--out", type=NEW_FILE, required=True, help="The new word-list file.")
@click.option("--neighbours", type=click.IntRange(1), default=50, show_default=True)
def propose(arguments: tuple[str, ...], out: Path, neighbours: int) -> None:
    """Propose a category for each WORD: its neighbours in each of VECTORS.

    Each of VECTORS is a file, or a folder under a run's embeddings/vectors/.
    """
    from slantlab.embeddings.association.propose import propose_words, words_and_sources

    if out.exists():
        raise InputError(f"{out} exists, and may hold a pruned list; choose another name")
    count = propose_words(*words_and_sources(arguments), neighbours, out)
    _say("")
    click.echo(f"Wrote {count} words to {out}; prune them.")


@main.command()
@click.argument("prediction", type=FILE)
@click.argument("behaviors", type=FILE)
@click.option("--out", type=NEW_FILE, required=True, help="The CSV file to write.")
def score(prediction: Path, behaviors: Path, out: Path) -> None:
    """Score a PREDICTION of clicks against BEHAVIORS, with intervals.

    PREDICTION is a table of impression_id, news_id and score, or a MIND leaderboard file.
    """
    _keep_inputs(out, prediction, behaviors)
    table = import_quickly("slantlab:score")(prediction, behaviors)
    _write(table, out)
    _show(table)


@main.command()
@click.argument("recommendations", type=FILE)
@click.argument("more_news", type=FILE, nargs=-1, metavar="")
@click.option(
    "--news",
    type=FILE_OR_FOLDER,
    multiple=True,
    required=True,
    help="All news that the system could recommend: a MIND folder, news.tsv files or tables.",
)
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), required=True)
@click.option("--histories", type=FILE, help=HISTORIES)
@click.option("--k", callback=_numbers, metavar="5,10", help="The lengths of top list.")
@click.option(
    "--weights",
    type=click.Choice(["flat", "reciprocal", "log"]),
    default="flat",
    show_default=True,
    help="Of a list's places.",
)
@click.option("--attribute", "attributes", multiple=True, help="A column of the news to measure.")
@click.option("--window", metavar="2d", help="How long a news is on offer after `published`.")
@click.option(
    "--column",
    "columns",
    multiple=True,
    callback=_pairs,
    metavar="OURS=YOURS",
    help="Your name for a column, such as news_id=article_id.",
)
@click.option("--rerank", is_flag=True, help="Also write the lists balanced, and what that costs.")
@click.option("--balance", multiple=True, help="An attribute to balance.  [default: sentiment]")
@click.option("--strength", type=click.FloatRange(0, 1), default=1.0, help="Of the re-ranking.")
@click.option("--target", type=FILE, help="Shares, means or news to balance to, and not the pool.")
@SCORER
@SCALE
@ENCODING
def audit(
    recommendations: Path,
    more_news: tuple[Path, ...],
    news: tuple[Path, ...],
    out: Path,
    **options: object,
) -> None:
    """Measure how any RECOMMENDATIONS lean, against the news that were on offer.

    RECOMMENDATIONS is a table with user_id, news_id, and rank or score. A user's
    several lists differ in system, list_id or time.
    """
    import_quickly("slantlab.report.audit_page")  # now, or the collector would keep visiting it
    found = import_quickly("slantlab:audit")(recommendations, [*news, *more_news], **options)
    found.write(out)
    _say("".join(f"{note}\n" for note in found.notes))
    shown = "system k users lists mean_sentiment bias bias_low bias_high user_bias"
    _show(found.bias[shown.split()])
    click.echo("\n".join(["", *found.findings, f"Report: {out / 'report.html'}"]))


@main.command()
@click.argument("news", type=FILE_OR_FOLDER, nargs=-1, required=True)
@click.option("--out", type=NEW_FILE, required=True, help="The CSV file to write.")
@SCORER
@SCALE
@ENCODING
def sentiment(
    news: tuple[Path, ...], out: Path, scorer: str | None, scale: str | None, encoding: str
) -> None:
    """Score the titles of NEWS from -1 to 1.

    NEWS is a table with news_id and title, a news.tsv, or a folder of MIND or EB-NeRD.
    """
    from slantlab.news.scoring.choice import parse_scale
    from slantlab.news.scoring.score import read_and_score

    _keep_inputs(out, *news, *[Path(scorer)] if scorer and Path(scorer).is_file() else [])
    table, scored = read_and_score(news, scorer, parse_scale(scale) if scale else None, encoding)
    _write(table[["news_id"]].assign(sentiment=scored.sentiment.values), out)
    click.echo(f"Wrote {len(table):,} scores by {scored.source} to {out}")


@main.command()
def accept_mind_licence() -> None:
    """Record that you accept MIND's licence, which allows its download."""
    from slantlab.io.licence import TERMS, accept_licence

    accept_licence()
    click.echo(f"{TERMS}. Your acceptance is recorded.")


def _keep_inputs(out: Path, *inputs: Path) -> None:
    if out.exists() and any(out.samefile(path) for path in inputs):
        raise InputError(f"{out} is also an input; choose another --out")


def _write(table: pd.DataFrame, out: Path) -> None:
    from slantlab.io.csv_output import write_csv

    write_csv(table, out)
    _say("")


def _say(text: str, status: str = "") -> None:
    """Writes to standard error. On a terminal, a status shows until the next text replaces it."""
    click.echo(f"\r\033[K{text}{status}" if sys.stderr.isatty() else text, nl=False, err=True)


def _show(table: pd.DataFrame) -> None:
    _say("")
    click.echo(table.to_string(index=False, na_rep="-", float_format="{:.4g}".format))
