"""Simulates the feedback loop for one model, condition and seed, from any rounds before."""

import json
import logging
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from safetensors import SafetensorError, safe_open

from slantlab.io.progress import progress
from slantlab.io.results import read_result
from slantlab.io.writing import checksum
from slantlab.news.data import Impressions, Requests
from slantlab.news.feedback.readers import TERMS, Readers
from slantlab.news.feedback.rounds import WAVES, Simulation
from slantlab.news.feedback.system import MEMORY, TrainedSystem
from slantlab.news.formats import prepared
from slantlab.news.models.settings import CalibrationSettings
from slantlab.news.pools import Pool
from slantlab.news.ranking.rankers import RandomRanker, Ranker
from slantlab.nn.tensors import save_tensors
from slantlab.pipeline.stages.ranker_loading import calibrate, load_model
from slantlab.pipeline.stages.readers import load_traits
from slantlab.ragged import Ragged

WEIGHTS, ROUND_PARTS = "weights.", ("lengths", "shown", "clicked")

logger = logging.getLogger(__name__)


def simulate(
    news: Path,
    vectors: Path,
    sentiment: Path,
    training: Path,
    fitted: Path,
    measures: Path,
    condition: str,
    seed: int,
    rounds: int,
    readers: int,
    calibration: CalibrationSettings | None,
    code: str,
    **model_files: Path,
) -> None:
    """The state lies beside `measures`, but is no output, since Snakemake deletes those first."""
    tastes = read_result(fitted).set_index("term")["value"][TERMS].to_numpy(copy=True)
    if condition == "indifferent":
        tastes[TERMS.index("sentiment")] = 0
    traits, log = load_traits(news, vectors, sentiment), prepared.load_impressions(training)
    clicks = log.clicked.sums()
    if (has_read := log.histories.lengths > 0).any():
        log = log.take(np.flatnonzero(has_read))
    some = log.sample_users(readers)
    population = Requests(some.user_ids, some.histories, some.times)
    simulation = Simulation(Readers(traits, tastes, clicks[clicks > 0]), population, seed)

    system = None
    if model_files:
        model, features = load_model(news, model_files)
        pool = Pool(prepared.load_pool(news).news_ids)
        system = TrainedSystem(
            model,
            features,
            traits.sentiment,
            lambda ranker: calibrate(ranker, traits.sentiment, pool, calibration, model_files),
            model_files.get("own_code"),
        )
    learner = system if condition != "frozen" else None

    # A user's own code counts by its fingerprint, in `code`.
    inputs = [news, vectors, sentiment, training]
    inputs += [file for name, file in model_files.items() if name != "own_code"]
    settings = calibration and calibration.model_dump()
    identity = json.dumps(
        [code, readers, settings, tastes.tolist(), [*map(checksum, inputs)], torch.__version__]
    )
    state = measures.with_suffix(".safetensors")
    _resume(state, identity, simulation, learner)

    def draw(step: int) -> int:
        """A seed for a step of the round under way: one of its waves, or the learning."""
        return int(np.random.default_rng([seed, 2, len(simulation.rounds), step]).integers(2**31))

    def ranker_after(waves: list[Impressions]) -> Ranker:
        if system:
            return system.ranker([*simulation.rounds[-MEMORY:], *waves])
        return RandomRanker(len(traits.vectors), draw(len(waves)))

    done = len(simulation.rounds)
    for number in progress(range(done, rounds), "Simulating", rounds, done):
        if learner and number:
            learner.learn(simulation.rounds, draw(WAVES), state.parent)
        simulation.play(ranker_after)
        _save(state, identity, simulation, learner)
    pd.DataFrame(simulation.measures())[:rounds].to_parquet(measures, index=False)


def _save(
    state: Path, identity: str, simulation: Simulation, learner: TrainedSystem | None
) -> None:
    tensors = {WEIGHTS + name: each for name, each in learner.weights.items()} if learner else {}
    for number, played in enumerate(simulation.rounds):
        parts = played.candidates.lengths, played.candidates.values, played.clicked.values
        tensors |= {
            f"{number}.{n}": torch.tensor(x) for n, x in zip(ROUND_PARTS, parts, strict=True)
        }
    save_tensors(tensors, state, {"identity": identity, "rounds": str(len(simulation.rounds))})


def _resume(
    state: Path, identity: str, simulation: Simulation, learner: TrainedSystem | None
) -> None:
    """Only a state of the same inputs, settings and code."""
    try:
        with safe_open(state, "pt") as file:
            header = file.metadata()
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
    except FileNotFoundError, SafetensorError:
        return
    if header["identity"] != identity:
        return
    for number in range(int(header["rounds"])):
        lengths, shown, clicked = (tensors.pop(f"{number}.{n}").numpy() for n in ROUND_PARTS)
        simulation.replay(Ragged(shown, lengths), Ragged(clicked, lengths))
    if learner:
        learner.restore({name.removeprefix(WEIGHTS): each for name, each in tensors.items()})
    logger.info("Resuming after round %s", header["rounds"])
