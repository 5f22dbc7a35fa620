"""The hours of a shipped config's full run on this machine, from rates that are measured here.

Each kind of job does a part of its work, with as many side by side as in a real run. Every training
counts to its last epoch. Downloading and preparing, which take minutes, are left out.
"""

import os
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from math import prod
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd

from embedding_cases import HEADLINES, textcnn
from timing import timed
from training_cases import loaded, step_seconds

TEST_IMPRESSIONS = {"mind-small": 73_152, "mind-large": 376_471}
SOME_IMPRESSIONS, SOME_USERS = 1500, 500


def full_run(name, data):
    """In seconds, as every case is."""
    from slantlab.io.yaml_files import read_yaml
    from slantlab.pipeline.config import load_config
    from slantlab.pipeline.machine import share_of_cores

    config = load_config(read_yaml(Path(f"config/{name}.yaml")))
    study, threads = config.news, share_of_cores(os.cpu_count())
    recipes = [each.recipe for each in study.reported.values() if each.recipe]
    calibrations = len(study.reported) - len(recipes)
    os.environ["OMP_NUM_THREADS"] = str(threads)
    side_by_side = os.cpu_count() // threads
    with ProcessPoolExecutor(side_by_side, get_context("spawn"), max_tasks_per_child=1) as pool:

        def each_kind(measure, kind):
            alike = {kind(recipe): recipe for recipe in recipes}
            jobs = {key: pool.submit(measure, recipe, data) for key, recipe in alike.items()}
            return [jobs[kind(recipe)] for recipe in recipes]

        ranked = each_kind(partial(ranking, study), lambda recipe: recipe.architecture)
        trained = each_kind(training, _what_a_step_costs_by)
        balanced = pool.submit(ranking, study, study.resolve("nrms").recipe, data, calibrated=True)
        classified = pool.submit(classifying, config.embeddings, data)
    steps, checks = np.transpose([job.result() for job in trained])
    validation, evaluation = np.transpose([job.result() for job in ranked])
    a_seed = {
        "training": steps.sum(),
        "validation": checks @ validation,
        "evaluation": evaluation.sum() + calibrations * balanced.result()[1],
    }
    parts = pd.Series(a_seed) * len(study.seeds)
    parts["textcnn"] = classified.result()
    print(f"{name}.yaml, in hours:", (parts / side_by_side / 3600).round(1).to_dict())
    return parts.sum() / side_by_side


def _what_a_step_costs_by(recipe):
    decomposed = recipe.objective_settings.get("decompose")
    return recipe.architecture, recipe.objective, decomposed, recipe.schedule.model_dump_json()


def training(recipe, data):
    """The seconds of all its steps, and its number of checks."""
    from slantlab.news.training.learner import Learner
    from slantlab.news.training.loop import sampler_for, stretches_of

    _, log, model = loaded(data, recipe)
    schedule, sampler = recipe.schedule, sampler_for(log, recipe.schedule)
    learn = partial(Learner(model, schedule.learning_rate, schedule.bf16).learn, epoch=0)
    some = 1500 // schedule.batch_size + 5
    stretches = stretches_of(schedule, sampler.steps_per_epoch)
    return step_seconds(sampler, learn, some, some) * stretches[-1].stop, len(stretches)


def ranking(study, recipe, data, calibrated=False):
    """The seconds of one validation, and of one evaluation."""
    from slantlab.news.formats import prepared
    from slantlab.news.live import live_pool
    from slantlab.news.measures.probe import probe_accuracy
    from slantlab.news.models.settings import CalibrationSettings
    from slantlab.news.ranking.calibrated_ranker import CalibratedRanker
    from slantlab.news.ranking.live_lists import live_lists
    from slantlab.news.ranking.rankers import ModelRanker
    from slantlab.news.training.loop import VALIDATION_USERS

    sentiment, log, model = loaded(data, recipe)
    news_ids = prepared.load_pool(data.prepared / "news.parquet").news_ids
    live = live_pool(news_ids, pd.read_parquet(data.prepared / "activity.parquet"))
    rankers = []
    encoding = timed(
        lambda: rankers.append(ModelRanker(model.recommender, log.vocabulary, log.news))
    )
    (ranker,) = rankers
    probing = timed(probe_accuracy, ranker.vectors.cpu().numpy(), sentiment.classes().values)
    if calibrated:
        ranker = CalibratedRanker(ranker, [sentiment], live, CalibrationSettings())
    held = log.impressions.validation()
    some, depth = held.take(np.arange(SOME_IMPRESSIONS)), max(study.ks)
    users = some.sample_users(SOME_USERS)
    an_impression = timed(ranker.impression_scores, some) / len(some)
    a_list = timed(ranker.lists, users, depth) / len(users)
    a_live_list = timed(live_lists, ranker, users, depth, live) / len(users)
    # A `stabilised` ranks for training users too. Encoding counts in float32, the slower way.
    validation = encoding + an_impression * len(held) + a_list * 2 * VALIDATION_USERS
    scoring = an_impression * (len(held) + TEST_IMPRESSIONS[study.data])
    return validation, encoding + probing + scoring + (a_list + a_live_list) * 2 * study.users


def classifying(study, data):
    """The seconds of all TextCNNs: one for each run in each category's fold."""
    from slantlab.embeddings.word_lists import read_word_lists

    headlines, categories = study.headlines, read_word_lists(Path("config/words.yaml")).categories
    runs = headlines.runs * prod(map(len, (categories, headlines.vocabulary, study.sources)))
    sizes = sum(map(headlines.size_for, headlines.classes))
    return textcnn(data, dimension=300) * runs * sizes / HEADLINES
