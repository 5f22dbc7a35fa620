"""The main tables as LaTeX and Markdown."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt

import slantlab
from newsroom import pool_of
from slantlab.report import paper_tables
from slantlab.report.printing import Bold, Printed, write_printed
from slantlab.report.wording import with_margin

NAME = r"[a]*b_c & 5% $x$ #1 {y} ~^\input <b>|`z` ![i](http://u)"


@pytest.mark.parametrize(
    ("estimate", "text"),
    [
        ((0.6041, 0.597, 0.6112), "0.604 ± 0.007"),
        ((-0.2, np.nan, np.nan), "−0.200"),
        ((0.9, 0.2, 1), "0.900 [0.200, 1.000]"),
        ((-1e-9, -1e-9, -1e-9), "0.000 ± 0.000"),
        ((np.nan,) * 3, "–"),
    ],
)
def test_a_cell_has_the_mean_and_its_interval(estimate, text):
    assert with_margin(estimate, 3) == text


def test_a_name_stays_text():
    cells = pd.DataFrame({NAME: [f"{NAME}\n2"], "n": pd.Series([Bold("−1 ± 2")], dtype=object)})
    write_printed([Printed(NAME, cells)], [Path("t.tex"), Path("t.md")], synthetic=True)
    tokens = (
        MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(Path("t.md").read_text())
    )
    read = [[(c.type, c.content) for c in t.children if c.content] for t in tokens if t.children]
    texts = [f"Table: SYNTHETIC DATA: planted effects, not findings. {NAME}", NAME, "n"]
    assert read == [[("text", text)] for text in (*texts, f"{NAME} 2", "−1 ± 2")]
    assert (
        r"{[}a{]}{*}b\_c \& 5\% \$x\$ \#1 \{y\} \textasciitilde{}\textasciicircum{}"
        r"\textbackslash{}input \textless{}b\textgreater{}\textbar{}`z` !{[}i{]}(http://u) 2 & "
        r"\textbf{$-$1 $\pm$ 2} \\"
    ) in Path("t.tex").read_text().splitlines()


def bold(table):
    cells = table.cells.set_index(table.cells.columns[0])
    return {name: [*cells.index[[isinstance(c, Bold) for c in cells[name]]]] for name in cells}


def test_the_best_model_is_a_trained_one_that_saw_no_test_clicks():
    models = ["random", "hybrid", "nrms", "mine", "swept"]
    means = {
        "auc": [0.5, 0.7, 0.6125, 0.6131, 0.9],
        "mrr": [0.1, 0.4, 0.2, 0.3, 0.9],
        "bias@50": [0, 0, 0.001, -0.1, 0],
        "abs_bias@50": [0, 0, 0.2, 0.1, 0],
    }
    summary = pd.DataFrame(means, pd.Index(models, name="model")).rename_axis(columns="measure")
    results = {
        "news_summary": summary.stack().reset_index(name="mean").assign(low=np.nan, high=np.nan),
        "news_models": pd.DataFrame(
            {"model": models, "swept": [None] * 4 + ["alpha"], "uses_test_clicks": False}
        ).assign(uses_test_clicks=lambda table: table["model"] == "hybrid"),
        "news_accuracy": pd.DataFrame({"seed": [0]}),
        "news_log": pd.DataFrame({"live_k": [0], "scorer": "VADER"}),
    }
    accuracy, bias = paper_tables.news_summary(results)
    assert accuracy.cells["Model"].tolist() == ["Random", "NRMS", "mine", "Hybrid †"]
    assert bold(accuracy) == {"AUC": ["NRMS", "mine"], "MRR": ["mine"], "nDCG@5": [], "nDCG@10": []}
    assert bold(bias) == {"Bias": [], "Absolute bias": ["mine"], "User bias": [], "Recall": []}


def test_an_audit_prints_its_bias():
    lists = pd.DataFrame({"system": [*"aabb"], "user_id": [1, 2, 1, 2], "rank": 1})
    found = slantlab.audit(
        lists.assign(news_id=["n0", "n0", "n1", "n2"]), pool_of([-0.8, 0.1, 0.3, 0.4]), k=1
    )
    found.write("out")
    # For b, t(1) = 12.706 times a standard error of 0.1.
    assert Path("out/bias.md").read_text().splitlines()[-2:] == [
        "| a | 2 | −0.800 ± 0.000 |",
        "| b | 2 | **0.200 ± 1.271** |",
    ]
    assert r"b & 2 & \textbf{0.200 $\pm$ 1.271} \\" in Path("out/bias.tex").read_text()


def test_short_lists_do_not_compete_and_weights_are_named():
    lists = pd.DataFrame({"system": [*"abbcc"], "user_id": 1, "rank": [1, 1, 2, 1, 2]})
    lists["news_id"] = ["n1", "n0", "n1", "n3", "n2"]
    found = slantlab.audit(lists, pool_of([-0.9, 0, 0.6, 0.3]), k=2, weights="reciprocal")
    (table,) = paper_tables.bias(found.tables)
    assert table.cells["Top 2"].tolist() == ["0.000 †", "−0.600", "0.400"]
    assert bold(table)["Top 2"] == ["c"]
    assert "reciprocal weights" in table.caption
    assert "† Most lists are shorter" in table.caption


def test_a_narrow_interval_gives_its_column_another_digit():
    table = pd.DataFrame([[0.0004, 0.0001, 0.0007], [0.5, 0.4, 0.6]])
    assert paper_tables.estimates(table).tolist() == ["0.0004 ± 0.0003", "0.5000 ± 0.1000"]
