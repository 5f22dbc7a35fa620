"""A simulated newsroom's week, whose news turn from good to bad."""

import numpy as np
import pandas as pd


def pool_of(sentiments):
    ids = [f"n{n}" for n in range(len(sentiments))]
    return pd.DataFrame({"news_id": ids, "sentiment": sentiments})


def newsroom(users, lean=0, taste=0, length=10, seed=0):
    """News that stay for two days; each user's lists on some days; and clicks on those lists.

    A list is drawn by `lean` × sentiment, and each user's own taste spreads that by `taste`.
    """
    rng, hours = np.random.default_rng(0), np.arange(8 * 24).repeat(4)
    values = np.where(rng.random(len(hours)) < 0.3, 0, rng.uniform(-0.5, 0.5, len(hours)))
    news = pool_of((values + (values != 0) * (0.4 - hours / 240)).round(3))
    news["published"] = pd.Timestamp("2024-03-03") + pd.to_timedelta(hours, "h")
    news["desk"] = rng.choice(["a", "b", "c"], len(news), p=[0.5, 0.3, 0.2])

    rng = np.random.default_rng([1, seed])
    who, day = np.nonzero(rng.random((users, 7)) < 0.7)
    hour = 24 * (1 + day) + rng.integers(6, 23, len(day))
    liking = (lean + taste * rng.normal(size=users))[who, None] * news["sentiment"].to_numpy()
    liking += rng.gumbel(size=liking.shape)
    liking[(hours > hour[:, None]) | (hours + 48 <= hour[:, None])] = -np.inf
    best = (-liking).argsort(1)[:, :length]
    lists = pd.DataFrame(
        {
            "user_id": [f"u{n}" for n in who.repeat(length)],
            "time": pd.Timestamp("2024-03-03") + pd.to_timedelta(hour.repeat(length), "h"),
            "news_id": news["news_id"].to_numpy()[best.ravel()],
            "rank": np.tile(np.arange(1, length + 1), len(who)),
        }
    )
    return news, lists, lists[lists["rank"] <= 2].drop(columns="rank")
