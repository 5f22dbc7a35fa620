"""A MIND folder in which readers prefer one topic, one kind of entity, and bad news."""

import json
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

from slantlab.io.invented import invent_words, vector_lines

# Words that VADER puts in each of the five classes.
MOODS = (
    ("murder", "killed", "terrorism", "tragedy"),
    ("worry", "delay", "trouble", "blame"),
    ("report", "update", "review", "plan"),
    ("hope", "smile", "support", "improve"),
    ("love", "best", "great", "superb"),
)
MOOD_SHARES = (0.1, 0.2, 0.4, 0.2, 0.1)
TOPICS, TOPIC_WORDS, FILLERS, GROUPS = 8, 10, 60, 4
DIMENSION, ENTITY_DIMENSION = 32, 16


@dataclass(frozen=True)
class World:
    """Tastes are in logits of clicking. `negativity` is for one step down the five classes."""

    news: int = 3000
    users: int = 600
    impressions: int = 2000
    topic_taste: float = 2.5
    entity_taste: float = 1.0
    negativity: float = 0.5
    groups_in_entity_vectors: bool = True  # otherwise only the graph tells an entity's group
    seed: int = 0


def write_world(world: World, folder: Path) -> None:
    rng = np.random.default_rng(world.seed)
    topic, group = rng.integers(TOPICS, size=world.news), rng.integers(GROUPS, size=world.news)
    mood = rng.choice(len(MOODS), world.news, p=MOOD_SHARES)
    words = invent_words(TOPICS * TOPIC_WORDS + FILLERS, rng)
    lines = [_news_line(n, words, int(topic[n]), int(mood[n]), rng) for n in range(world.news)]

    appeal = world.topic_taste * (rng.integers(TOPICS, size=(world.users, 1)) == topic)
    appeal = appeal + world.entity_taste * (rng.integers(GROUPS, size=(world.users, 1)) == group)
    appeal = appeal - world.negativity * rng.uniform(0, 2, (world.users, 1)) * (mood - 2)
    # As in MIND, histories hold older news, and dev shows news that training never saw.
    old, current, fresh = np.array_split(np.arange(world.news), 3)
    lengths = rng.integers(3, 20, world.users) * (rng.random(world.users) > 0.03)
    histories = [old[_choose(appeal[user, old], n, rng)] for user, n in enumerate(lengths.tolist())]
    for split, pool, count, day in (
        ("train", current, world.impressions, 9),
        ("dev", fresh, world.impressions // 3, 15),
    ):
        (folder / split).mkdir(parents=True, exist_ok=True)
        (folder / split / "news.tsv").write_text("".join(lines[n] for n in [*old, *pool]))
        log = (_impression(n, day, pool, appeal, histories, rng) for n in range(1, count + 1))
        (folder / split / "behaviors.tsv").write_text("".join(log))
    _write_vectors(folder, words, [line.split("\t")[3] for line in lines], rng)
    _write_graph(folder, group, world.groups_in_entity_vectors, rng)


def _choose(logits: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    return np.argsort(-logits - rng.gumbel(size=len(logits)))[:count]


def _news_line(
    number: int, words: np.ndarray, topic: int, mood: int, rng: np.random.Generator
) -> str:
    own, fillers = words[topic * TOPIC_WORDS :][:TOPIC_WORDS], words[-FILLERS:]
    body = [*rng.choice(own, 2), *rng.choice(fillers, rng.integers(1, 5)), rng.choice(MOODS[mood])]
    title = " ".join(["Someone", *rng.permutation(body)])
    abstract = (
        " ".join([*rng.choice(own, 3), *rng.choice(fillers, 5)]) if rng.random() < 0.8 else ""
    )
    mention = {"Label": "Someone", "Type": "P", "WikidataId": f"Q{number}", "Confidence": 1.0}
    entities = json.dumps([mention | {"OccurrenceOffsets": [0], "SurfaceForms": ["Someone"]}])
    fields = [
        f"N{number}",
        f"section{topic // 2}",
        f"topic{topic}",
        title,
        abstract,
        "",
        entities,
        "[]",
    ]
    return "\t".join(fields) + "\n"


def _impression(
    number: int,
    day: int,
    pool: np.ndarray,
    appeal: np.ndarray,
    histories: list[np.ndarray],
    rng: np.random.Generator,
) -> str:
    user, shown = rng.integers(len(appeal)), rng.choice(pool, rng.integers(8, 24), replace=False)
    clicked = _choose(appeal[user, shown], int(rng.integers(1, 3)), rng)
    time = datetime(2019, 11, day) + timedelta(seconds=int(rng.integers(5 * 86_400)))
    fields = [str(number), f"U{user}", f"{time:%-m/%-d/%Y %-I:%M:%S %p}"]
    fields.append(" ".join(f"N{news}" for news in histories[user]))
    fields.append(" ".join(f"N{news}-{int(place in clicked)}" for place, news in enumerate(shown)))
    return "\t".join(fields) + "\n"


def _write_vectors(
    folder: Path, words: np.ndarray, titles: list[str], rng: np.random.Generator
) -> None:
    """A title's vector is the mean of its words'."""
    names = np.array([*words, *np.ravel(MOODS), "someone"])
    matrix = rng.normal(0, 0.2, (len(names), DIMENSION))
    matrix[: TOPICS * TOPIC_WORDS] += rng.normal(0, 0.4, (TOPICS, DIMENSION)).repeat(TOPIC_WORDS, 0)
    matrix[len(words) : -1, 0] += np.repeat(np.arange(5) - 2, len(MOODS[0]))
    (folder / "word-vectors.txt").write_text(vector_lines(names, matrix))
    by_word = dict(zip(names, matrix, strict=True))
    means = [np.mean([by_word[word] for word in title.lower().split()], 0) for title in titles]
    ids = np.array([f"N{number}" for number in range(len(titles))])
    (folder / "title-vectors.txt").write_text(vector_lines(ids, np.array(means)))


def _write_graph(folder: Path, group: np.ndarray, telling: bool, rng: np.random.Generator) -> None:
    """Each news has an entity of its own, linked to its group's hub and to a random other one."""
    count, hubs = len(group), rng.normal(0, 0.5, (GROUPS, ENTITY_DIMENSION))
    matrix = rng.normal(0, 0.1, (count, ENTITY_DIMENSION)) + telling * hubs[group]
    names = np.array([f"Q{number}" for number in range(count + GROUPS)])
    entities = vector_lines(names, np.concatenate([matrix, hubs]), "\t", "\t")
    relations = vector_lines(
        np.array(["P1", "P2"]), rng.normal(0, 0.5, (2, ENTITY_DIMENSION)), "\t", "\t"
    )
    for split in ("train", "dev"):
        (folder / split / "entity_embedding.vec").write_text(entities)
        (folder / split / "relation_embedding.vec").write_text(relations)
    triples = (
        f"Q{n}\tP1\tQ{count + group[n]}\nQ{n}\tP2\tQ{rng.integers(count)}\n" for n in range(count)
    )
    (folder / "triples.tsv").write_text("".join(triples))
