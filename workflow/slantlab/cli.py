"""The command line. Each command imports what it needs, so that the others start fast."""

import logging
import os
from pathlib import Path
from typing import Any

import click

from slantlab.errors import InputError

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, path_type=Path)


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (InputError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=Commands)
@click.version_option(package_name="slantlab")
def main() -> None:
    """Measure how slant enters news recommenders and word embeddings."""
    logging.basicConfig(format="%(message)s")
    logging.getLogger("slantlab").setLevel(logging.INFO)


@main.command(context_settings={"ignore_unknown_options": True})
@click.argument(
    "arguments",
    nargs=-1,
    type=click.UNPROCESSED,
    metavar="[TARGET] [--configfile FILE] [SNAKEMAKE FLAGS]",
)
def run(arguments: tuple[str, ...]) -> None:
    """Run the workflow; without a config, the synthetic demo.

    TARGET is all (the default), news, embeddings, download or exports. Results go to
    results/<run>/. Add -n to see what would run, or --profile slurm to run on a cluster.
    """
    from slantlab.launch import snakemake_command

    command = snakemake_command(arguments)
    os.execv(command[0], command)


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
    from slantlab.compare import compare_files
    from slantlab.tables import write_csv

    _keep_inputs(out, vectors, reference, words)
    write_csv(table := compare_files(vectors, reference, words, placebos, seed), out)
    _show(
        table[
            [
                "attributes",
                "category",
                "n_words",
                "effect_size",
                "p_value",
                "p_holm",
                "p_placebo",
                "note",
            ]
        ]
    )


@main.command()
@click.argument("word")
@click.argument("vectors", type=FILE, nargs=-1, required=True)
@click.option("--out", type=NEW_FILE, required=True, help="The new word-list file.")
@click.option("--neighbours", type=click.IntRange(1), default=50, show_default=True)
def propose(word: str, vectors: tuple[Path, ...], out: Path, neighbours: int) -> None:
    """Propose target words: WORD's neighbours in each of VECTORS."""
    from slantlab.embeddings.propose import propose_words

    if out.exists():
        raise InputError(f"{out} exists, and may hold a pruned list; choose another name")
    click.echo(f"Wrote {propose_words(word, vectors, neighbours, out)} words to {out}; prune them.")


@main.command()
@click.argument("prediction", type=FILE)
@click.argument("behaviors", type=FILE)
@click.option("--out", type=NEW_FILE, required=True, help="The CSV file to write.")
def score(prediction: Path, behaviors: Path, out: Path) -> None:
    """Score a MIND leaderboard file (text or zip) against BEHAVIORS."""
    from slantlab.news.leaderboard import score_prediction
    from slantlab.tables import write_csv

    _keep_inputs(out, prediction, behaviors)
    write_csv(table := score_prediction(prediction, behaviors), out)
    _show(table)


@main.command()
@click.argument("recommendations", type=FILE)
@click.argument("more_news", type=FILE, nargs=-1, metavar="")
@click.option(
    "--news",
    type=click.Path(exists=True, path_type=Path),
    multiple=True,
    required=True,
    help="All news that the system could recommend: a MIND folder, news.tsv files or tables.",
)
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), required=True)
@click.option("--histories", type=FILE, help="Clicks (user_id, news_id), or a behaviors.tsv.")
@click.option("--rerank", is_flag=True, help="Also write the lists balanced for sentiment.")
@click.option("--encoding", default="utf-8", show_default=True, help="Of the tables.")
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
    from slantlab.audit import run_audit

    _keep_inputs(out / "reranked.csv", recommendations)
    bias = run_audit(recommendations, [*news, *more_news], histories, out, rerank, encoding)
    _show(bias[["k", "users", "mean_sentiment", "bias", "bias_low", "bias_high", "user_bias"]])
    click.echo(f"Report: {out / 'report.html'}")


@main.command()
def accept_mind_licence() -> None:
    """Record that you accept MIND's licence, which allows its download."""
    from slantlab.licence import TERMS, accept_licence

    accept_licence()
    click.echo(f"{TERMS}. Your acceptance is recorded.")


def _keep_inputs(out: Path, *inputs: Path) -> None:
    if out.exists() and any(out.samefile(path) for path in inputs):
        raise InputError(f"{out} is also an input; choose another --out")


def _show(table: Any) -> None:
    click.echo(table.to_string(index=False, na_rep="-", float_format="{:.4g}".format))
