"""The command line. Each command imports what it needs, so that the others start fast."""

import json
import logging
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

import slantlab
from slantlab.errors import InputError
from slantlab.io.progress import Progress
from slantlab.pipeline.imports import import_quickly

if TYPE_CHECKING:
    import pandas as pd

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, path_type=Path)
FILE_OR_FOLDER = click.Path(exists=True, path_type=Path)
HISTORIES = "Clicks (user_id, news_id), or a behaviors.tsv."
ENCODING = click.option("--encoding", default="utf-8", show_default=True, help="Of the tables.")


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


@click.group(cls=Commands)
@click.version_option(slantlab.__version__)
def main() -> None:
    """Measure how slant enters news recommenders and word embeddings."""
    logging.getLogger("slantlab").setLevel(logging.DEBUG)
    logging.getLogger("slantlab").handlers = [Messages()]


@main.command(context_settings={"ignore_unknown_options": True})
@click.argument(
    "arguments",
    nargs=-1,
    type=click.UNPROCESSED,
    metavar="[TARGET] [--configfile FILE] [SNAKEMAKE FLAGS]",
)
@click.option("--verbose", is_flag=True, help="List each job, in place of the progress.")
def run(arguments: tuple[str, ...], verbose: bool) -> None:
    """Run the workflow; without a config, the synthetic demo.

    TARGET is all (the default), news, embeddings, download or exports. Results go to
    results/<run>/. Add -n to see what would run, or --profile slurm to run on a cluster.
    """
    sys.exit(import_quickly("slantlab.pipeline.launch.run_workflow")(arguments, verbose))


@main.command(context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED, metavar="[--configfile FILE]")
@click.option("--delete", is_flag=True, help="Delete them, and not just list them.")
def clean(arguments: tuple[str, ...], delete: bool) -> None:
    """List the stored trainings that the config no longer uses."""
    from slantlab.pipeline import clean

    folder, unused = clean.find_unused(arguments)
    for path in unused:
        click.echo(clean.describe(path))
    if not unused:
        click.echo(f"{folder}/ holds no training that this config does not use.")
    elif delete:
        clean.delete(folder, unused)
        click.echo("Deleted.")
    else:
        click.echo("Nothing was deleted; add --delete to delete these.")


@main.command()
@click.argument("log", type=FILE)
def debug(log: Path) -> None:
    """Run the job that wrote LOG again, in Python's debugger."""
    import pdb

    from slantlab.pipeline.job import bind
    from slantlab.pipeline.records import Call

    first = log.read_text("utf-8").partition("\n")[0]
    if not first.startswith("{"):
        raise InputError(f"{log}: not the log of a job")
    call, debugger = Call.of(first, str(log)), pdb.Pdb()
    debugger.rcLines += [f"import {call.stage.rpartition('.')[0]}", f"tbreak {call.stage}", "c"]
    debugger.runcall(bind(call))


@main.command()
def schema() -> None:
    """Print the config's JSON schema, for an editor."""
    from slantlab.pipeline.config import Config

    click.echo(json.dumps(Config.model_json_schema(), indent=2))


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
@ENCODING
def recommend(
    model: Path,
    news: tuple[Path, ...],
    histories: Path,
    k: int,
    out: Path,
    code: Path | None,
    encoding: str,
) -> None:
    """Write each user's top K by the trained MODEL, which is a folder."""
    from slantlab.io.tables import write_csv
    from slantlab.news.recommend import recommend_all
    from slantlab.pipeline.process import choose_device

    _keep_inputs(out, histories, *news)
    loaded = slantlab.load(model, code, str(choose_device()))
    write_csv(table := recommend_all(loaded, news, histories, k, encoding), out)
    _say("")
    click.echo(
        f"Wrote the top {table['rank'].max()} of {table['user_id'].nunique():,} users to {out}"
    )


@main.command()
@click.argument("vectors", type=FILE)
@click.argument("reference", type=FILE)
@click.option("--words", type=FILE, required=True, help="Target and attribute words (YAML).")
@click.option("--out", type=NEW_FILE, required=True, help="The CSV file to write.")
@click.option("--placebos", type=click.IntRange(1000), default=1000, show_default=True)
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
def compare(
    vectors: Path, reference: Path, words: Path, out: Path, placebos: int, seed: int
) -> None:
    """Test whether VECTORS rate words differently from REFERENCE."""
    from slantlab.io.tables import write_csv

    _keep_inputs(out, vectors, reference, words)
    write_csv(table := slantlab.compare(vectors, reference, words, placebos, seed), out)
    shown = "attributes category n_words effect_size p_value p_holm p_placebo note"
    _show(table[shown.split()])


@main.command()
@click.argument("word")
@click.argument("vectors", type=FILE, nargs=-1, required=True)
@click.option("--out", type=NEW_FILE, required=True, help="The new word-list file.")
@click.option("--neighbours", type=click.IntRange(1), default=50, show_default=True)
def propose(word: str, vectors: tuple[Path, ...], out: Path, neighbours: int) -> None:
    """Propose target words: WORD's neighbours in each of VECTORS."""
    from slantlab.embeddings.association.propose import propose_words

    if out.exists():
        raise InputError(f"{out} exists, and may hold a pruned list; choose another name")
    count = propose_words(word, vectors, neighbours, out)
    _say("")
    click.echo(f"Wrote {count} words to {out}; prune them.")


@main.command()
@click.argument("prediction", type=FILE)
@click.argument("behaviors", type=FILE)
@click.option("--out", type=NEW_FILE, required=True, help="The CSV file to write.")
def score(prediction: Path, behaviors: Path, out: Path) -> None:
    """Score a MIND leaderboard file (text or zip) against BEHAVIORS."""
    from slantlab.io.tables import write_csv

    _keep_inputs(out, prediction, behaviors)
    write_csv(table := slantlab.score(prediction, behaviors), out)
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
@click.option("--rerank", is_flag=True, help="Also write the lists balanced for sentiment.")
@ENCODING
def audit(
    recommendations: Path,
    more_news: tuple[Path, ...],
    news: tuple[Path, ...],
    out: Path,
    histories: Path | None,
    rerank: bool,
    encoding: str,
) -> None:
    """Measure the sentiment bias of any RECOMMENDATIONS against their pool.

    RECOMMENDATIONS is CSV, TSV or Parquet with user_id, news_id, and rank or score.
    """
    found = slantlab.audit(recommendations, [*news, *more_news], histories, rerank, encoding)
    found.write(out)
    _say("".join(f"{note}\n" for note in found.notes))
    _show(
        found.bias[["k", "users", "mean_sentiment", "bias", "bias_low", "bias_high", "user_bias"]]
    )
    click.echo(f"Report: {out / 'report.html'}")


@main.command()
def accept_mind_licence() -> None:
    """Record that you accept MIND's licence, which allows its download."""
    from slantlab.io.licence import TERMS, accept_licence

    accept_licence()
    click.echo(f"{TERMS}. Your acceptance is recorded.")


def _keep_inputs(out: Path, *inputs: Path) -> None:
    if out.exists() and any(out.samefile(path) for path in inputs):
        raise InputError(f"{out} is also an input; choose another --out")


def _say(text: str, status: str = "") -> None:
    """Writes to standard error. On a terminal, a status shows until the next text replaces it."""
    click.echo(f"\r\033[K{text}{status}" if sys.stderr.isatty() else text, nl=False, err=True)


def _show(table: "pd.DataFrame") -> None:
    _say("")
    click.echo(table.to_string(index=False, na_rep="-", float_format="{:.4g}".format))
