"""Files with the sizes and skew of MINDlarge, GloVe and the Chinese vectors, but no meaning."""

import json
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from slantlab.io.yaml_files import write_yaml
from slantlab.news.formats.mind import read_impressions
from slantlab.news.formats.synthetic import MOODS
from slantlab.ragged import Ragged

NEWS, SHOWN_NEWS, WORDS, ENTITIES = 104_000, 20_000, 100_000, 40_000
SPLITS = {"train": (2_232_748, 711_222, 9), "dev": (376_471, 255_990, 15)}
BLOCK = 50_000


def skewed(rng, count, size, head):
    """Ranks below `count` with a Zipf tail, flat over about the first `head`."""
    return (head * ((count + head) / head) ** rng.random(size) - head).astype(int)


def joined(names, values, lengths):
    return pc.binary_join(
        pa.ListArray.from_arrays(Ragged(values, lengths).offsets, names.take(values)), " "
    )


def write_rows(file, columns, separator="\t"):
    file.write("\n".join(pc.binary_join_element_wise(*columns, separator).to_pylist()) + "\n")


def numbered(prefix, numbers):
    return pc.binary_join_element_wise(prefix, pa.array(numbers).cast(pa.string()), "")


def write_mind(folder, share):
    """`share` scales the impressions and users; the news are always MINDlarge's 104,000."""
    rng = np.random.default_rng(0)
    ids = numbered("N", range(NEWS))
    labelled = pa.concat_arrays([pc.binary_join_element_wise(ids, label, "-") for label in "01"])
    news = _news_columns(rng, ids)
    for split, (impressions, users, day) in SPLITS.items():
        (folder / split).mkdir(parents=True, exist_ok=True)
        with (folder / split / "news.tsv").open("w") as file:
            write_rows(file, news)
        lengths = rng.lognormal(2.5, 1.1, int(users * share)).astype(int).clip(max=801)
        histories = joined(
            ids, NEWS - 1 - skewed(rng, NEWS - SHOWN_NEWS, lengths.sum(), 100), lengths
        )
        activity = lengths**0.6 + 1  # heavy readers come back more often
        with (folder / split / "behaviors.tsv").open("w") as file:
            for rows in np.array_split(
                np.arange(int(impressions * share)), 1 + int(impressions * share / BLOCK)
            ):
                who = rng.choice(len(lengths), len(rows), p=activity / activity.sum())
                shown = rng.lognormal(3.2, 0.97, len(rows)).astype(int).clip(2, 300)
                clicked = rng.random(shown.sum()) < 0.014
                clicked[shown.cumsum() - 1] = True
                candidates = joined(
                    labelled, skewed(rng, SHOWN_NEWS, shown.sum(), 50) + NEWS * clicked, shown
                )
                seconds = np.datetime64(f"2019-11-{day:02}", "s") + rng.integers(
                    6 * 86_400, size=len(rows)
                )
                times = pc.strftime(pa.array(seconds), "%m/%d/%Y %I:%M:%S %p")
                write_rows(
                    file,
                    [
                        numbered("", rows + 1),
                        numbered("U", who),
                        times,
                        histories.take(who),
                        candidates,
                    ],
                )


def _news_columns(rng, ids):
    words = pa.array(
        [f"w{n}" if n % 50 else np.ravel(MOODS)[n // 50 % 20] for n in range(WORDS)], pa.string()
    )
    texts = []
    for mean, deviation in ((12, 3.5), (38, 20)):
        lengths = rng.normal(mean, deviation, NEWS).astype(int).clip(0)
        texts.append(joined(words, skewed(rng, WORDS, lengths.sum(), 2), lengths))
    mention = {"Type": "P", "OccurrenceOffsets": [0], "SurfaceForms": ["w"]}
    entities = [
        pa.array(
            json.dumps([mention | {"WikidataId": f"Q{e}"} for e in skewed(rng, ENTITIES, n, 5)])
            for n in rng.poisson(mean, NEWS)
        )
        for mean in (1.2, 1.9)
    ]
    topics = skewed(rng, 285, NEWS, 3)
    return [ids, numbered("c", topics % 18), numbered("s", topics), *texts, "", *entities]


def write_vectors(path, rows, seed, header=True):
    rng = np.random.default_rng(seed)
    digits = pa.array([f"{value:.6f}" for value in rng.normal(0, 0.3, 2**16)])
    with path.open("w") as file:
        file.write(f"{rows} 300\n" * header)
        for some in np.array_split(np.arange(rows), 1 + rows // 10_000):
            values = joined(
                digits, rng.integers(len(digits), size=300 * len(some)), np.full(len(some), 300)
            )
            write_rows(file, [numbered("词", some), values], " ")


def write_words(path, rows):
    """Categories of the paper's sizes, at frequencies across the vocabulary."""
    rng = np.random.default_rng(0)

    def some(count, below):
        return [f"词{n}" for n in rng.choice(int(below), count, replace=False)]

    sizes, bounds = (22, 15, 14, 15, 21, 12, 18, 8, 24, 43), np.geomspace(rows / 100, rows, 10)
    targets = {
        f"c{n}": {"expect": "negative", "words": some(*each)}
        for n, each in enumerate(zip(sizes, bounds, strict=True))
    }
    attributes = {
        f"a{n}": {"positive": some(n, rows), "negative": some(n, rows)} for n in (16, 10_000)
    }
    write_yaml({"targets": targets, "attributes": attributes}, path, "For benchmarks.")


def write_prediction(path, behaviors):
    rng = np.random.default_rng(0)
    with behaviors.open() as lines, path.open("w") as file:
        for line in lines:
            fields = line.split("\t")
            ranks = rng.permutation(len(fields[4].split())) + 1
            file.write(f"{fields[0]} [{','.join(map(str, ranks.tolist()))}]\n")


def write_log_tables(folder, mind):
    """A MIND folder as log.csv, with a row for each candidate, and histories.csv.

    The log is shuffled within stretches of some million rows.
    """
    folder.mkdir()
    rng, seen, writers = np.random.default_rng(0), set(), {}
    chunks = (c for split in SPLITS for _, c in read_impressions(mind / split / "behaviors.tsv"))

    def write(name, table):
        if name not in writers:
            plain = arrow_csv.WriteOptions(quoting_style="none")
            writers[name] = arrow_csv.CSVWriter(folder / name, table.schema, write_options=plain)
        writers[name].write(table)

    def exploded(table, columns, lists):
        rows = table.select(columns).take(pc.list_parent_indices(table[lists]))
        return rows.append_column("news_id", pc.list_flatten(table[lists]))

    while some := list(islice(chunks, 8)):
        table = pa.concat_tables(some).combine_chunks()
        log = exploded(table, ["impression_id", "user_id", "time"], "candidates")
        log = log.append_column("clicked", pc.list_flatten(table["clicked"]).cast(pa.int8()))
        write("log.csv", log.take(rng.permutation(len(log))))
        is_new = [not (user in seen or seen.add(user)) for user in table["user_id"].to_pylist()]
        write("histories.csv", exploded(table.filter(is_new), ["user_id"], "history"))
    for writer in writers.values():
        writer.close()


def write_newsroom(folder, rows, count=50_000):
    """One list of 100 for each user; and two weeks of four systems' lists of 20, with scores."""
    rng, day, start = np.random.default_rng(0), 86_400, np.datetime64("2024-03-01T00:00:00")
    folder.mkdir(exist_ok=True)
    published, ids = np.sort(rng.integers(16 * day, size=count)), np.char.mod("N%d", range(count))
    news = {"news_id": ids, "title": "A title", "published": start + published}
    news["sentiment"] = rng.uniform(-1, 1, count).round(3) * (rng.random(count) < 0.6)
    news["category"] = np.char.mod("c%d", rng.integers(18, size=count))
    pd.DataFrame(news).to_csv(folder / "news.csv", index=False)

    def write(name, length, first, last, keys, order):
        steps = rng.integers(1, 200, (len(first), 1)) * np.arange(length)
        picks = first + (rng.integers(count, size=first.shape) + steps) % (last - first)
        table = {key: values.repeat(length) for key, values in keys.items()}
        pd.DataFrame(table | {"news_id": ids[picks.ravel()], **order}).to_csv(
            folder / name, index=False
        )

    users = np.char.mod("U%d", range(rows // 100))
    ranks = {"rank": np.tile(np.arange(1, 101), len(users))}
    write("long.csv", 100, np.zeros((len(users), 1), int), count, {"user_id": users}, ranks)
    times = rng.integers(2 * day, 16 * day, rows // 20)
    keys = {"system": rng.choice([*"abcd"], len(times)), "list_id": np.arange(len(times))}
    keys |= {"user_id": rng.choice(users, len(times)), "time": start + times}
    spell = (published.searchsorted(times - ago, "right")[:, None] for ago in (2 * day, 0))
    write("live.csv", 20, *spell, keys, {"score": rng.random(rows).round(6)})
