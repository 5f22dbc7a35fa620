"""A trained model on its own: loaded from a folder, it recommends any news to any user."""

from dataclasses import fields
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from slantlab.errors import InputError
from slantlab.io.tables import as_text
from slantlab.io.times import as_time
from slantlab.news.activity import TICK, RecentClicks
from slantlab.news.data import News, Requests
from slantlab.news.models.build import build_recommender
from slantlab.news.models.catalogue import reads_words
from slantlab.news.models.folder import (
    RECENT,
    TITLE_VECTORS,
    WEIGHTS,
    Card,
    Contents,
    read_folder,
    read_header,
    write_folder,
)
from slantlab.news.models.format1 import read_format_1
from slantlab.news.models.title_encoder import TitleEncoder
from slantlab.news.numbering import HISTORY_CLICKS, by_hash, columns_for, number_with_vocabulary
from slantlab.news.ranking.rankers import ModelRanker
from slantlab.ragged import Ragged


def load(
    folder: str | Path,
    code: str | Path | None = None,
    device: str = "cpu",
    encoder: str | Path | None = None,
) -> Model:
    """Loads a trained model.

    Args:
        folder: Such as `results/RUN/news/models/nrms/0`, or a copy of it anywhere.
        code: For a model of your own, its Python file. A folder never makes slantlab run code.
        device: Such as `cuda`.
        encoder: For `semantic` and `hybrid`: where their text model now is or, if their vectors
            came from a file, one with the vectors of further news.
    """
    folder = Path(folder).expanduser()
    is_old = read_header(folder).get("format") == 1
    contents = read_format_1(folder)[0] if is_old else read_folder(folder)
    try:
        return Model(
            contents,
            Path(code).expanduser() if code else None,
            device,
            str(encoder) if encoder else None,
        )
    except InputError as error:
        raise InputError(f"{folder}: {error}") from error


class Model:
    """A recommender with its vocabularies. `card` says how and on what it was trained."""

    def __init__(
        self,
        contents: Contents,
        code: Path | None = None,
        device: str = "cpu",
        encoder: str | None = None,
    ) -> None:
        self._titles = TitleEncoder(contents, encoder, device)
        self.contents, self.vocabulary = contents, contents.vocabulary
        with torch.random.fork_rng(devices=[]):  # building draws initial weights
            self.recommender = build_recommender(self.card.recipe, self.vocabulary, code)
        try:
            self.take_weights(contents.weights)
        except RuntimeError as error:
            raise InputError(
                f"its weights do not fit {code or 'its vocabulary'}; has that changed since "
                "training?"
            ) from error
        self.recommender.to(device).eval()
        if expected := self.card.sample_scores:
            tolerance = 1e-3 * np.abs(expected).max() + 1e-6
            if not np.allclose(self.sample_scores(), expected, rtol=0, atol=tolerance):
                raise InputError(
                    f"{code} gives other scores than it did in training; has it changed?"
                )

    def take_weights(self, weights: dict[str, torch.Tensor]) -> None:
        """The recommender's, from among an objective's."""
        own = {
            name.removeprefix("recommender."): tensor
            for name, tensor in weights.items()
            if name.startswith("recommender.")
        }
        if "trimming" in own and self.recommender.trimming is None:
            self.recommender.trimming = own["trimming"].clone()
        self.recommender.load_state_dict(own)

    @property
    def card(self) -> Card:
        return self.contents.card

    @property
    def columns(self) -> list[str]:
        """What it reads of a news, beside `news_id`."""
        unused = {*self.recommender.reads_only_to_train, *self.card.trained_on.blank}
        columns = columns_for({*self.card.recipe.reads} - unused)
        return columns if reads_words(self.card.recipe.reads) or self.card.encoder else columns[1:]

    def save(self, folder: str | Path) -> None:
        """Writes a folder that loads anywhere. This also migrates a model of an earlier format."""
        folder = Path(folder).expanduser()
        if (folder / WEIGHTS).exists():
            raise InputError(f"{folder}: already holds a model; choose another folder")
        write_folder(self.contents, folder)

    def recommend(
        self,
        history: pd.DataFrame,
        candidates: pd.DataFrame,
        k: int = 10,
        user_id: str | int | None = None,
        time: datetime | str | None = None,
    ) -> pd.DataFrame:
        """Ranks candidates for one user. Neither they nor the user need have been seen before.

        Args:
            history: What the user has read, oldest first; it may be empty. The last 50 rows
                count, repeats included.
            candidates: All are scored, read or not. Both frames have the model's `columns`, and
                this one has `news_id`.
            k: How many to return.
            user_id: For a model that remembers users, such as LSTUR.
            time: Of the request, for `popular` and `hybrid`. Their click counts are those of the
                end of training, and fade from then. By default it is that moment.

        Returns:
            `news_id score`, best first.
        """
        offered = _cells(candidates, ["news_id", *self.columns], "candidates")
        if (repeated := offered["news_id"].duplicated()).any():
            raise InputError(
                f"candidates: news {offered['news_id'][repeated].iloc[0]} is listed twice"
            )
        by_id = ["news_id"] * (TITLE_VECTORS in self.contents.weights)
        read = _cells(history, [*by_id, *self.columns], "history").tail(HISTORY_CLICKS)
        rows = np.arange(len(offered), len(offered) + len(read))
        best, scores = self.rank(
            pd.concat([offered, read], ignore_index=True),
            by_hash(offered["news_id"]),
            pd.Index(as_text(pd.Series([user_id]))),
            Ragged.of_matrix(rows[None]),
            k,
            None if time is None else as_time(time),
        )
        return pd.DataFrame({"news_id": candidates["news_id"].array[best[0]], "score": scores[0]})

    def sample_scores(self) -> list[float]:
        """For a few made-up titles of the model's own words."""
        words = self.vocabulary.names["words"][1:]
        titles = [" ".join(words[start : start + 5]) for start in range(0, 24, 3)]
        news = pd.DataFrame({"title": titles}).reindex(
            columns=[*self.columns, "place"], fill_value=""
        )
        read = Ragged.of_matrix(np.arange(3)[None])
        best, scores = self.rank(news, np.arange(len(news)), pd.Index([""]), read, len(news))
        return scores[0, best[0].argsort()].tolist()

    def rank(
        self,
        news: pd.DataFrame,
        offered: np.ndarray,
        users: pd.Index,
        histories: Ragged,
        k: int,
        time: np.datetime64 | None = None,
    ) -> tuple[np.ndarray, np.ndarray]:
        """[users, k] of the `offered` rows of `news`, and their scores. Ties go by that order."""
        if k < 1:
            raise InputError("`k` must be at least 1")
        if not len(offered):
            return np.zeros((len(users), 0), int), np.zeros((len(users), 0))
        reads = self.card.recipe.reads
        numbered = columns_for(reads)[not reads_words(reads) :]
        table = news.assign(**{name: "" for name in numbered if name not in self.columns})
        features = number_with_vocabulary(self.vocabulary, table[[*numbered, "place"]])
        if "vectors" in reads:
            features = News({**features.features, "title_vector": self._titles(news)}, len(news))
        recent = None
        if "clicks" in reads:
            recent, time = self._recent_clicks(news["news_id"], time)
        ranker = ModelRanker(self.recommender, self.vocabulary, features, recent)
        times = np.full(len(users), time, "datetime64[us]")
        return ranker.top(Requests(users, histories.last(HISTORY_CLICKS), times), k, offered)

    def _recent_clicks(
        self, news_ids: pd.Series, time: np.datetime64 | None
    ) -> tuple[RecentClicks, np.datetime64]:
        """The stored counts of these news, and the time to read them at."""
        stored = RecentClicks(
            *(self.contents.weights[RECENT + field.name].numpy() for field in fields(RecentClicks))
        )
        end = np.datetime64(0, "us") + (stored.ticks.max() + 1) * TICK
        if time is not None and time < end:
            raise InputError(
                f"this model's click counts run until {pd.Timestamp(end)}, so it cannot recommend "
                "for an earlier time"
            )
        numbers = self.vocabulary.names["news"].get_indexer(news_ids)
        return stored.renumbered(numbers), end if time is None else time


def _cells(frame: pd.DataFrame, columns: list[str], called: str) -> pd.DataFrame:
    if len(frame) and (missing := [name for name in columns if name not in frame]):
        raise InputError(
            f"{called}: this model reads the column `{missing[0]}`; leave its cells empty for "
            "news that have none"
        )
    frame = frame.reindex(columns=columns).reset_index(drop=True)
    cells = pd.DataFrame(
        {name: as_text(frame[name]).str.strip().str.normalize("NFC") for name in columns}
    )
    return cells.assign(place=f"{called}, row " + cells.index.astype("str"))
