"""The commands that work on a run. Each imports what it needs, so that the others start fast."""

import json
import sys
from pathlib import Path

import click

from slantlab.errors import InputError
from slantlab.pipeline.imports import import_quickly


@click.command(context_settings={"ignore_unknown_options": True})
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


@click.command(context_settings={"ignore_unknown_options": True})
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


@click.command()
@click.argument("log", type=click.Path(exists=True, dir_okay=False, path_type=Path))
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


@click.command()
def schema() -> None:
    """Print the config's JSON schema, for an editor."""
    from slantlab.pipeline.config import Config

    click.echo(json.dumps(Config.model_json_schema(), indent=2))


COMMANDS = [run, clean, debug, schema]
