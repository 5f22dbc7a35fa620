"""Hashes of code that change only with what the code computes."""

import ast
import hashlib
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from slantlab.io.locations import PACKAGE
from slantlab.io.yaml_files import read_yaml
from slantlab.news.models.catalogue import ARCHITECTURES, OBJECTIVES
from slantlab.news.models.settings import Recipe

RELEASED = Path(__file__).with_name("released.yaml")
# No result depends on these. The values of settings are recorded with each job instead.
INERT = (
    *("errors.py", "io/progress.py", "settings.py", "models/catalogue.py", "slantlab/__init__.py"),
    *("pipeline/fingerprint.py", "pipeline/records.py", "pipeline/store.py"),
)
# Nor does a training depend on how files are read or written: its data counts by its content.
INERT_IN_TRAINING = (*INERT, "io/*", "nn/tensors.py", "models/own.py")
LOGGING = ("debug", "info", "warning", "error")


@cache
def code_fingerprint(*targets: str) -> str:
    """Covers the targets, which are dotted names or a user's files, and all that they import."""
    return _hash("".join(sorted(fingerprints(targets, INERT).values())))


@cache
def training_code(*targets: str) -> dict[str, int | list[str]]:
    """The released `version` of the training code, and the fingerprints of any `edits` to it.

    So a release can change these files and keep users' models: see released.yaml.
    """
    released, versions, edits = _released(), [1], []
    for path, fingerprint in fingerprints(targets, INERT_IN_TRAINING).items():
        version, expected = released.get(path, (1, None))
        versions.append(version)
        edits += [fingerprint] * (fingerprint != expected)
    return {"version": max(versions), "edits": sorted(edits)}


def recipe_code(recipe: Recipe, own_code: str | Path | None) -> dict[str, int | list[str]]:
    """The training code of one recommender and its objective."""
    recommender = str(own_code or ARCHITECTURES[recipe.architecture].target)
    loop, objective = "slantlab.news.training.loop", OBJECTIVES[recipe.objective].target
    return training_code(loop, recommender, objective)


@cache
def _released() -> dict[Path, tuple[int, str]]:
    return {PACKAGE / name: (v, str(hashed)) for name, (v, hashed) in read_yaml(RELEASED).items()}


def fingerprints(targets: Iterable[str], inert: Iterable[str]) -> dict[Path, str]:
    """Of each file that the targets reach through imports."""
    pending = [Path(name) if name.endswith(".py") else module_file(name) for name in targets]
    found: dict[Path, str] = {}
    while pending:
        path = pending.pop()
        if path not in found and not (path.is_relative_to(PACKAGE) and any(map(path.match, inert))):
            found[path], imported = _parse(path)
            pending += imported
    return found


@cache
def module_file(name: str, root: Path = PACKAGE.parent) -> Path:
    """The file of a dotted name, or of the module that holds it; `root` if there is none."""
    path = root.joinpath(*name.split("."))
    for candidate in (path.with_suffix(".py"), path / "__init__.py") if name else ():
        # Listing the folder keeps `nrms.NRMS` from matching nrms.py on a case-blind disk.
        if candidate.is_file() and candidate in candidate.parent.iterdir():
            return candidate
    return module_file(name.rpartition(".")[0], root) if name else root


@cache
def _parse(path: Path) -> tuple[str, list[Path]]:
    tree, files = ast.parse(path.read_bytes()), []
    for name, level in _imports(tree):
        if name.split(".")[0] == "slantlab":
            files.append(module_file(name))
        elif level or not path.is_relative_to(PACKAGE):  # a user's file may import its neighbours
            files.append(module_file(name, path.resolve().parents[max(level - 1, 0)]))
    return _hash(_spelled(WhatItComputes().visit(tree))), [file for file in files if file.is_file()]


def _imports(tree: ast.AST) -> Iterator[tuple[str, int]]:
    """Each imported name, and the number of dots before it."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((alias.name, 0) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            parent = f"{node.module}." if node.module else ""
            yield from ((parent + alias.name, node.level) for alias in node.names)


class WhatItComputes(ast.NodeTransformer):
    """Takes out docstrings, annotations of functions, messages, logging and progress."""

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        match node.value:
            case ast.Constant() | ast.Call(ast.Name("print")):
                return None
            case ast.Call(ast.Attribute(ast.Name("logger"), level)) if level in LOGGING:
                return None
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        match node.func:
            case ast.Name("progress") if node.args:
                return self.visit(node.args[0])
            case ast.Attribute(attr="require"):  # its second argument is a message
                node.args = node.args[:1]
        return self.generic_visit(node)

    def visit_Raise(self, node: ast.Raise) -> ast.AST:
        return ast.Raise(None, None)

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST | None:
        return None if node.module in ("slantlab.io.progress", "slantlab.errors") else node

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(node.arg, None)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self.generic_visit(node)


def _spelled(node: object) -> str:
    """Like `ast.dump`, but the same on every version of Python, which add empty fields."""
    if isinstance(node, ast.AST):
        fields = ((name, value) for name, value in ast.iter_fields(node) if value not in (None, []))
        return f"{type(node).__name__}({','.join(f'{n}={_spelled(v)}' for n, v in fields)})"
    return f"[{','.join(map(_spelled, node))}]" if isinstance(node, list) else ascii(node)


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
