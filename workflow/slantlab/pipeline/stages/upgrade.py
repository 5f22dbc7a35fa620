"""Takes the trainings of slantlab 0.1.0 into the store.

That release could leave a model beside data that it was not trained on. So a training is adopted
only on evidence. The others move to `store/0.1.0/`, where they open as they did before.
"""

import ast
import json
import logging
import shutil
from base64 import urlsafe_b64encode
from pathlib import Path

import numpy as np
import pandas as pd

from slantlab.embeddings.settings import SkipGram
from slantlab.embeddings.sources.skip_gram import words_by_frequency
from slantlab.errors import InputError
from slantlab.io.progress import progress
from slantlab.news.attributes import Attribute
from slantlab.news.data import ClickLog
from slantlab.news.models.folder import WEIGHTS, read_header, write_folder
from slantlab.news.models.format1 import MissingDataError, read_format_1
from slantlab.news.models.model import Model
from slantlab.news.training.loop import validate
from slantlab.pipeline.process import choose_device
from slantlab.pipeline.records import Environment, file_digest
from slantlab.pipeline.stages.train import model_entry
from slantlab.pipeline.stages.train_vectors import vectors_entry
from slantlab.pipeline.store import copy_training

CODE = "1"  # the version of the training code
VECTOR_FILES = ["matrix.npy", "words.parquet"]
MADE_BY = Environment("by 0.1.0", "unknown hardware", {"slantlab": "0.1.0"})

logger = logging.getLogger(__name__)


def upgrade_news(done: Path, folder: Path, models: list[str]) -> None:
    data, aside = folder / "news/data", folder / "store/0.1.0/news"
    for name in progress(models, "Adopting models", whole_job=True):
        model = folder / "news/models" / name
        try:
            if read_header(model).get("format") == 1:
                _adopt_model(model, folder / "store")
        except MissingDataError as error:
            raise InputError(
                f"{model} cannot be checked, since {data} lacks a file. Run slantlab 0.1.0 once "
                f"more to make it; or to train anew, move {model.parents[1]} elsewhere"
            ) from error
        except (InputError, IndexError, KeyError, ValueError) as error:
            cause = error if isinstance(error, InputError) else "it does not fit the prepared data"
            logger.warning("%s moves to %s, and is not reused: %s", model, aside, cause)
            if not (aside / "data").exists():
                shutil.copytree(data, aside / "data")
            _move(model, aside / "models" / name, [WEIGHTS, "curve.parquet"])
    for replaced in ("vocabulary.parquet", "entities.parquet"):
        (data / replaced).unlink(missing_ok=True)
    done.write_text("\n".join(models))


def _adopt_model(folder: Path, store: Path) -> None:
    contents, log, sentiment = read_format_1(folder)
    if not (folder / "curve.parquet").exists():
        raise InputError("its training curve is missing")
    curve = pd.read_parquet(folder / "curve.parquet")
    _require_noted_inputs(folder / WEIGHTS)
    _require_trained_on(Model(contents, device=str(choose_device())), curve, log, sentiment)

    def migrate(work: Path) -> Environment:
        write_folder(contents, work)
        curve.assign(corpus_mean=sentiment.values.mean()).to_parquet(work / "curve.parquet")
        return MADE_BY

    entry = model_entry(store, contents.card, CODE)
    entry.provide(migrate, "upgrade")
    copy_training(entry.folder, folder)


def _require_trained_on(
    model: Model, curve: pd.DataFrame, log: ClickLog, sentiment: Attribute
) -> None:
    """It must validate as its curve says, on as many clicks, and stem from these word vectors."""
    impressions, kept = log.impressions, curve[curve["kept"]].iloc[0]
    rows, held_out = impressions.split_rows()
    auc, top = validate(model.recommender, log, model.card.recipe.schedule.bf16)
    bias = sentiment.bias(top)
    # Other hardware rounds differently, which can swap a few nearly equal scores.
    tolerance = 0.002 + 0.1 / len(held_out)
    if max(abs(auc - kept["validation_auc"]), abs(bias - kept["validation_bias"])) > tolerance:
        raise InputError("it validates differently on the prepared data than in its training")

    clicks, shown = impressions.clicked.sums()[rows], impressions.clicked.lengths[rows]
    whole_epochs = curve.assign(seen=curve["samples"].cumsum()).query("epoch % 1 == 0")
    if (whole_epochs["seen"] != whole_epochs["epoch"] * clicks[clicks < shown].sum()).any():
        raise InputError("it was trained on another number of clicks")

    start = log.vocabulary.pretrained["words"]
    trained = model.contents.weights["recommender.words.vectors"].numpy()
    met = np.zeros(len(log.news), bool)
    met[impressions.histories.values] = met[impressions.candidates.values] = True
    unmet = np.arange(len(start)) > 0
    for feature in log.news.features.keys() & {"title_words", "abstract_words"}:
        unmet[log.news.ragged(feature).take(np.flatnonzero(met)).values] = False
    # Training leaves the vector of a word that it never meets as it was. But the stabilised
    # objective meets every news, so there the vectors can only resemble their start.
    if unmet.any() and model.card.recipe.objective != "stabilised":
        same = np.array_equal(trained[unmet], start[unmet])
    else:
        same = np.corrcoef(trained.ravel(), start.ravel())[0, 1] > 0.5
    if not same:
        raise InputError("it started from other word vectors")


def upgrade_embeddings(done: Path, folder: Path, sources: list[str]) -> None:
    for name in sources:
        vectors, aside = folder / "embeddings/vectors" / name, folder / "store/0.1.0/vectors" / name
        try:
            _adopt_vectors(vectors, folder / f"embeddings/tokens/{name}.txt", folder / "store")
        except InputError as error:
            logger.warning("%s move to %s, and are not reused: %s", vectors, aside, error)
            _move(vectors, aside, VECTOR_FILES)
    done.write_text("\n".join(sources))


def _adopt_vectors(folder: Path, tokens: Path, store: Path) -> None:
    """They did not store their settings, so only Snakemake's own notes can vouch for those."""
    if not (noted := _require_noted_inputs(folder / "matrix.npy")):
        raise InputError("without .snakemake/, nothing says which settings made them")
    if noted["rule"] != "train_vectors":
        return
    texts = [ast.literal_eval(each) for each in noted["params"]]
    given = next(json.loads(text) for text in texts if "dimension" in text)
    seed, settings = given.pop("seed"), SkipGram(**given)
    words = pd.read_parquet(folder / "words.parquet")["word"].tolist()
    if words != words_by_frequency(tokens, settings):
        raise InputError("their words, in order of frequency, are not those of the corpus")

    def adopt(work: Path) -> Environment:
        for file in VECTOR_FILES:
            shutil.copyfile(folder / file, work / file)
        return MADE_BY

    entry = vectors_entry(store, tokens, settings, seed, CODE)
    entry.provide(adopt, "upgrade")
    copy_training(entry.folder, folder)


def _require_noted_inputs(output: Path) -> dict:
    """What Snakemake noted of the job that made a file, if anything. Its inputs must still hold."""
    path = Path(".snakemake/metadata", urlsafe_b64encode(bytes(output)).decode())
    noted = json.loads(path.read_bytes()) if path.is_file() else {}
    for file, digest in noted.get("input_checksums", {}).items():
        if Path(file).exists() and not digest.endswith(file_digest(Path(file))):
            raise InputError(f"{file} has changed since training")
    return noted


def _move(source: Path, target: Path, names: list[str]) -> None:
    target.mkdir(parents=True, exist_ok=True)
    for name in names:
        if (source / name).exists():
            (source / name).rename(target / name)
