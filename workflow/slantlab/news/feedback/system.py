"""The recommender under test, as it goes through the rounds of a simulation."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from torch import Tensor

from slantlab.news.activity import RecentClicks, tally
from slantlab.news.attributes import Attribute
from slantlab.news.data import ClickLog, Impressions, News
from slantlab.news.models.folder import RECENT, TITLE_VECTORS
from slantlab.news.models.model import Model
from slantlab.news.ranking.rankers import ModelRanker, Ranker
from slantlab.news.training.loop import train

MEMORY = 5  # it learns from this many of the latest rounds, so that later rounds cost no more


class TrainedSystem:
    """`wrap` calibrates the model's ranker, or leaves it as it is. `code` is a user's own model."""

    def __init__(
        self,
        model: Model,
        news: News,
        sentiment: Attribute,
        wrap: Callable[[ModelRanker], Ranker],
        code: Path | None,
    ) -> None:
        self.model, self.news, self.sentiment = model, news, sentiment
        self.wrap, self.code = wrap, code
        stored = model.contents.weights.items()
        self.weights = {n: w for n, w in stored if not n.startswith((RECENT, TITLE_VECTORS))}
        self._rankers: tuple[ModelRanker, Ranker] | None = None

    def restore(self, weights: dict[str, Tensor]) -> None:
        self.weights, self._rankers = weights, None
        self.model.take_weights(weights)

    def learn(self, rounds: list[Impressions], seed: int, scratch: Path) -> None:
        """One epoch of the model's own training, from the weights that it has."""
        recipe = self.model.card.recipe
        once = {"epochs": 1, "checks_per_epoch": 1, "check_steps": None}
        schedule = recipe.schedule.model_copy(update=once)
        settings = {n: 0 if n == "warmup" else x for n, x in recipe.objective_settings.items()}
        recipe = recipe.model_copy(update={"schedule": schedule, "objective_settings": settings})
        latest = rounds[-MEMORY:]
        log = ClickLog(
            self.news, self.model.vocabulary, Impressions.concatenate(latest), self._recent(latest)
        )
        device = next(self.model.recommender.parameters()).device
        with TemporaryDirectory(dir=scratch, prefix=".learning-") as folder:
            checkpoint = Path(folder, "checkpoint")
            best, _ = train(
                recipe, seed, log, self.sentiment, checkpoint, device, self.code, self.weights
            )
        self.restore(best.state_dict())

    def ranker(self, logged: list[Impressions]) -> Ranker:
        """With the click counts of what has been `logged`, if the model reads those."""
        if not self._rankers:
            plain = ModelRanker(self.model.recommender, self.model.vocabulary, self.news)
            self._rankers = plain, self.wrap(plain)
        self._rankers[0].recent = self._recent(logged)
        return self._rankers[1]

    def _recent(self, logged: list[Impressions]) -> RecentClicks | None:
        if not logged or "clicks" not in self.model.card.recipe.reads:
            return None
        log = Impressions.concatenate(logged)
        return RecentClicks.of(tally(log.times, log.candidates, log.clicked, non_clicks=True))
