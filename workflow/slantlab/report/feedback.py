"""What the report says and shows of the simulated feedback loop."""

from collections.abc import Iterator

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from slantlab.io.results import Results
from slantlab.report import style
from slantlab.report.wording import direction, interval, stated
from slantlab.stats import column_intervals, t_interval

CONDITIONS = {
    "retrained": "Retrained on the new clicks",
    "frozen": "Frozen",
    "indifferent": "Retrained, readers indifferent to sentiment",
}


def feedback_findings(results: Results) -> Iterator[str]:
    if "news_feedback" not in results:
        return
    readers, table = results["news_readers"].set_index("term"), results["news_feedback"]
    yield (
        "Simulated: the readers of the feedback loop are a choice model of the log, with a test "
        f"AUC of {readers.loc['test_auc', 'value']:.3f} and a taste in sentiment of "
        f"{stated(readers.loc['sentiment'])}. The loop shows what a recommender does with that "
        "taste, and not what people would do."
    )
    last = table["round"].max()
    for model, own in table[table["model"] != "random"].groupby("model", sort=False):
        start = own.loc[own["round"] == 1, "bias"].mean()
        ends = own[own["round"] == last].pivot(index="seed", columns="condition", values="bias")
        gap, low, high = t_interval(ends["retrained"] - ends["indifferent"]).values()
        means = ends.mean()
        yield (
            f"Simulated: from round 1 to {last}, the bias of {style.label(str(model))} goes from "
            f"{start:+z.3f} to {means['retrained']:+z.3f} if it is retrained, to "
            f"{means['frozen']:+z.3f} if it is frozen, and to {means['indifferent']:+z.3f} with "
            f"indifferent readers. The first is {direction(low, high)} the last: the "
            f"difference is {gap:+z.3f} ({interval(low, high, '+z.3f')}, over seeds)."
        )


def feedback_figure(results: Results) -> Figure:
    table = results["news_feedback"]
    models = table["model"].unique()
    figure, grid = style.panels(2, len(models), 2 + 2.6 * len(models), 6, sharex=True, sharey=True)
    titles = {"bias": "Bias of the lists", "clicked_bias": "Bias of the clicks"}
    for row, (measure, title) in zip(grid, titles.items(), strict=True):
        for axes, model in zip(row, models, strict=True):
            for number, (condition, label) in enumerate(CONDITIONS.items()):
                own = table[(table["model"] == model) & (table["condition"] == condition)]
                by_seed = own.pivot(index="seed", columns="round", values=measure)
                mean, low, high = column_intervals(by_seed.to_numpy()).T
                look = style.series(number)
                axes.plot(by_seed.columns, mean, label=label, linewidth=1.3, markersize=3, **look)
                axes.fill_between(
                    by_seed.columns, low, high, color=look["color"], alpha=0.15, linewidth=0
                )
            style.baseline(axes)
        row[0].set_ylabel(title)
    for upper, lower, model in zip(*grid, models, strict=True):
        upper.set_title(style.label(model))
        lower.set_xlabel("Round")
        lower.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    figure.suptitle("Simulated readers, who are given their taste", fontsize=10)
    style.legend_below(figure, grid[0, 0])
    return figure
