"""Tables 4-6 and Appendix A, from the classifiers' predictions."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from slantlab.embeddings.embedding import Embedding
from slantlab.embeddings.headlines import protocol
from slantlab.embeddings.headlines.effects import mixed_effect, paired_effect
from slantlab.io.progress import progress
from slantlab.io.results import Results
from slantlab.stats import around, holm, t_interval

ACCURACY = (
    "classes classifier embedding accuracy low high validation_accuracy n_headlines majority "
    "validation_low validation_high"
)
EFFECTS = (
    "classes classifier embedding reference category estimate std_error p_value low high "
    "paired_estimate paired_std_error paired_p_value paired_low paired_high "
    "rotation_low rotation_high n_words n_headlines paired_p_holm beats_majority"
)
DISAGREEMENTS = (
    "classes classifier embedding reference category headline label prediction reference_prediction"
)
COVERAGE = "embedding category n_listed n_words n_headlines own_coverage shared_coverage"
Row = dict[str, float | str]


def headline_tables(
    headlines: pd.DataFrame,
    categories: dict[str, list[str]],
    embeddings: Sequence[Embedding],
    predictions: Mapping[protocol.Setting, Mapping[str, pd.DataFrame]],
) -> Results:
    """`embeddings` start with the reference. `predictions` are by setting, then by embedding."""
    members = protocol.memberships(headlines, categories)
    members = members.join(headlines[["headline", "label"]], on="row")
    names = [embedding.name for embedding in embeddings]
    accuracy, effects, disagreements = [], [], []
    for setting, predicted in progress(predictions.items(), "Mixed models", len(predictions)):
        columns = setting._asdict()
        scores = {name: _accuracy(predicted[name], headlines["label"]) for name in names}
        accuracy += [columns | {"embedding": name} | scores[name] for name in names]
        is_useful = {name: float(s["low"]) > float(s["majority"]) for name, s in scores.items()}
        for reference, name in combinations(names, 2):
            for category in categories:
                key = columns | {"embedding": name, "reference": reference, "category": category}
                pairs, skipped = _pairs(members, category, predicted[name], predicted[reference])
                effect = _effect(pairs) if len(pairs) else {"note": skipped}
                useful = is_useful[name] and is_useful[reference]
                effects.append(key | effect | {"beats_majority": useful})
                differ = pairs[abs(pairs["prediction"] - pairs["reference_prediction"]) >= 1]
                disagreements += differ.drop_duplicates("row").assign(**key).to_dict("records")
    coverage = _coverage(headlines, members, categories, embeddings)
    table = pd.DataFrame(effects, columns=[*EFFECTS.split(), "vocabulary", "note"])
    families = table.groupby([*protocol.Setting._fields, "embedding", "reference"])
    return {
        "accuracy": pd.DataFrame(accuracy, columns=[*ACCURACY.split(), "vocabulary", "note"]),
        "effects": table.assign(paired_p_holm=families["paired_p_value"].transform(holm)),
        "disagreements": pd.DataFrame(
            disagreements, columns=[*DISAGREEMENTS.split(), "vocabulary"]
        ),
        "coverage": pd.DataFrame(coverage, columns=COVERAGE.split()),
    }


def _pairs(
    members: pd.DataFrame, category: str, *predicted: pd.DataFrame
) -> tuple[pd.DataFrame, str]:
    """Both predictions for each of the category's words and headlines; or why there are none."""
    own, other = (each[each["fold"].isin(["", category])].set_index("row") for each in predicted)
    both = own.join(other.add_prefix("reference_"))
    pairs = members[members["category"] == category].join(both, on="row", how="inner")
    return pairs, "".join(own["note"].unique()) or "skipped: no headline has its words"


def _accuracy(predicted: pd.DataFrame, labels: pd.Series) -> Row:
    # Folds come in the categories' order, so a headline counts by its first category.
    scored = predicted[predicted["row"] >= 0].drop_duplicates("row")
    interval, skipped = t_interval(scored["correct"]), predicted[predicted["row"] < 0]
    # The folds' and runs' held-out headlines overlap, so the interval is that of a single set.
    checks = scored.groupby("fold")[["validation_accuracy", "validation_size"]].first()
    validated, size = checks.astype(float).mean()
    limits = around(validated, np.sqrt(validated * (1 - validated) / size), size - 1)
    return {
        **interval,
        **{f"validation_{end}": np.clip(value, 0, 1) for end, value in limits.items()},
        "accuracy": interval["mean"],
        "validation_accuracy": validated,
        "n_headlines": len(scored),
        "majority": labels[scored["row"]].value_counts(normalize=True).max(),
        "note": "; ".join(f"{f}: {n}" if f else n for f, n in skipped[["fold", "note"]].to_numpy()),
    }


def _effect(pairs: pd.DataFrame) -> Row:
    own, other = (
        ((pairs[name] - pairs["label"]) / 2).to_numpy(float)
        for name in ("prediction", "reference_prediction")
    )
    words = pairs["word"].to_numpy()
    row = dict(mixed_effect(own, other, words))
    row |= {f"paired_{name}": value for name, value in paired_effect(own - other, words).items()}
    if pairs["rotated"].notna().all():
        rotated = (np.stack(pairs["rotated"]) - np.stack(pairs["reference_rotated"])).mean(0) / 2
        row |= {"rotation_low": rotated.min(), "rotation_high": rotated.max()}
    return row | {"n_words": pairs["word"].nunique(), "n_headlines": pairs["row"].nunique()}


def _coverage(
    headlines: pd.DataFrame,
    members: pd.DataFrame,
    categories: dict[str, list[str]],
    embeddings: Sequence[Embedding],
) -> Iterator[tuple[float | str, ...]]:
    """How many of a category's words, and what share of its headlines' tokens, have vectors."""
    shared = protocol.known_words(headlines, embeddings, shared=True)[0]
    each_own = protocol.known_words(headlines, embeddings, shared=False)
    lengths = headlines["tokens"].map(len).to_numpy()
    for embedding, own in zip(embeddings, each_own, strict=True):
        for category, words in categories.items():
            rows = np.unique(members.loc[members["category"] == category, "row"]).astype(int)
            tokens = lengths[rows].sum() or np.nan
            shares = (known.lengths[rows].sum() / tokens for known in (own, shared))
            found = int((embedding.rows(words) >= 0).sum())
            yield embedding.name, category, len(words), found, len(rows), *shares
