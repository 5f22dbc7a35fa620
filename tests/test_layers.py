"""The folders are the design: data flows one way, and the library leaves the process alone."""

import ast
import subprocess
import sys

import pytest

from helpers import ROOT

PACKAGE = ROOT / "workflow/slantlab"
SHARED = {"__version__", "errors", "io", "ragged", "stats"}
MAY_IMPORT = {
    "io": SHARED,
    "nn": SHARED | {"nn"},
    "report": SHARED | {"report"},
    "news": SHARED | {"nn", "news"},
    "embeddings": SHARED | {"nn", "embeddings"},
    "errors.py": set(),
    "ragged.py": set(),
    "stats.py": set(),
}


def imported(path):
    """The parts of the package that a file imports, in functions too, or names in a string."""
    names = []
    for node in ast.walk(ast.parse(path.read_text())):
        match node:
            case ast.Import(aliases):
                names += [alias.name for alias in aliases]
            case ast.ImportFrom(module, aliases, level):
                assert not level, f"{path} has a relative import"
                names += [f"{module}.{alias.name}" for alias in aliases]
            case ast.Constant(str(text)) if " " not in text:
                names.append(text)
    parts = (name.split(".") for name in names)
    return {part[1] for part in parts if part[0] == "slantlab" and len(part) > 1}


def test_every_part_has_its_place():
    parts = {path.name for path in PACKAGE.iterdir()} - {"__pycache__"}
    assert parts == {*MAY_IMPORT, "pipeline", "cli.py", "__init__.py", "__main__.py"}
    assert {"pipeline", "news", "embeddings"} <= imported(PACKAGE / "cli.py")


@pytest.mark.parametrize("part", MAY_IMPORT)
def test_nothing_imports_the_pipeline_or_the_other_study(part):
    for path in [PACKAGE / part] if part.endswith(".py") else (PACKAGE / part).rglob("*.py"):
        # An audit ends in a report of its own.
        further = {"report"} if path == PACKAGE / "news/audit.py" else set()
        assert imported(path) <= MAY_IMPORT[part] | further, path


def python(code):
    return subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True)


def test_importing_the_package_imports_no_library():
    code = "import sys; old = {*sys.modules}; import slantlab; print(*{*sys.modules} - old)"
    new = {name.split(".")[0] for name in python(code).stdout.split()}
    assert new - set(sys.stdlib_module_names) == {"slantlab"}


def test_the_api_changes_no_global_state():
    python(f"""
import gc, logging, os, sys, matplotlib, numpy, pandas, torch, slantlab

def state():
    return (
        dict(matplotlib.rcParams), torch.get_rng_state().tolist(), torch.get_num_threads(),
        numpy.random.get_state()[1].tolist(), dict(os.environ), list(sys.path),
        logging.root.handlers[:], gc.get_threshold(),
    )

before, released = state(), "{ROOT}/tests/released/0.1.0"
news = pandas.DataFrame({{"news_id": [1, 2], "title": ["a good day", "a sad day"]}})
lists = slantlab.load(released + "/tiny/news/models/nrms/0").recommend(news, news, k=1)
slantlab.audit(lists.assign(user_id=1), news).write("audit")
assert state() == before
""")
