"""Hashes of code that change only with what the code computes."""

import ast
from collections.abc import Iterable, Iterator
from fnmatch import fnmatch
from functools import cache
from pathlib import Path
from typing import NamedTuple

from slantlab.io.locations import PACKAGE
from slantlab.io.writing import short_hash

RELEASED = Path(__file__).with_name("released.yaml")
# What these files decide reaches a job as its settings or inputs, which are recorded themselves.
INERT = (
    *("__init__.py", "errors.py", "io/progress.py", "io/settings.py", "embeddings/settings.py"),
    *("news/models/settings.py", "news/models/catalogue.py"),
    *("pipeline/fingerprint.py", "pipeline/records.py", "pipeline/store.py"),
)
# Nor does a training depend on how files are read or written: its data counts by its content.
INERT_IN_TRAINING = (*INERT, "io/*", "nn/tensors.py", "news/models/own.py")
LOGGING = ("debug", "info", "warning", "error")


class Code(NamedTuple):
    """Some code, with all that it imports. `targets` are dotted names, or a user's own files."""

    targets: tuple[str, ...]
    trains: bool = False


@cache
def fingerprint(code: Code) -> str:
    """A hash; but for training code that is as released, only its version, such as `1`.

    So a release can change those files and still keep users' models: see released.yaml.
    """
    if not code.trains:
        return short_hash("".join(sorted(fingerprints(code.targets, INERT).values())))
    versions, edits = [1], []
    for path, found in fingerprints(code.targets, INERT_IN_TRAINING).items():
        version, expected = _released().get(path, (1, None))
        versions.append(version)
        edits += [found] * (found != expected)
    return "+".join([str(max(versions)), *sorted(edits)])


@cache
def _released() -> dict[Path, tuple[int, str]]:
    from slantlab.io.yaml_files import read_yaml  # slow to import, and most jobs do not train

    return {PACKAGE / name: (v, str(hashed)) for name, (v, hashed) in read_yaml(RELEASED).items()}


def fingerprints(targets: tuple[str, ...], inert: Iterable[str]) -> dict[Path, str]:
    """Of each file that the targets reach through imports."""
    own = [Path(name).resolve() for name in targets if name.endswith(".py")]
    pending = own + [module_file(name) for name in targets if not name.endswith(".py")]
    found: dict[Path, str] = {}
    while pending:
        path = pending.pop()
        is_ours = path.is_relative_to(PACKAGE)
        if path in found or (is_ours and _is_listed(str(path.relative_to(PACKAGE)), inert)):
            continue
        found[path], imports = _parse(path)
        for name, level in imports:
            if not level and name.partition(".")[0] == "slantlab":
                pending.append(module_file(name))
            elif not is_ours:  # a user's file may import others from its folder
                root, parts = path.parents[level - 1] if level else own[0].parent, name.split(".")
                files = (module_file(".".join(parts[: n + 1]), root) for n in range(len(parts)))
                pending += [file for file in files if file != root]
    return found


def _is_listed(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatch(name, pattern) for pattern in patterns)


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
def _parse(path: Path) -> tuple[str, list[tuple[str, int]]]:
    imports = list(_imports(tree := ast.parse(path.read_bytes())))
    shows_progress = ("slantlab.io.progress.progress", 0) in imports
    return short_hash(_spelled(WhatItComputes(shows_progress).visit(tree))), imports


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

    def __init__(self, shows_progress: bool) -> None:
        self.shows_progress = shows_progress

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        match node.value:
            case ast.Constant() | ast.Call(ast.Name("print")):
                return None
            case ast.Call(ast.Attribute(ast.Name("logger"), level)) if level in LOGGING:
                return None
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        match node.func:
            case ast.Name("progress") if self.shows_progress and node.args:
                return self.visit(node.args[0])
            case ast.Name("InputError"):
                node.args = []
            case ast.Attribute(attr="require_all"):  # its second argument is a message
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
        fields = (
            (name, value)
            for name, value in ast.iter_fields(node)
            if value not in (None, []) and name != "is_lazy"  # 3.15 gives every import that one
        )
        return f"{type(node).__name__}({','.join(f'{n}={_spelled(v)}' for n, v in fields)})"
    return f"[{','.join(map(_spelled, node))}]" if isinstance(node, list) else ascii(node)
