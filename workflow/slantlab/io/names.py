"""The names of columns, as a table and a config may spell them."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence

from slantlab.errors import InputError

Columns = Mapping[str, str | Sequence[str]]


def plain_name(name: str) -> str:
    """Case and spacing make no difference."""
    return re.sub(r"[\s_-]+", "_", name.strip().strip('"').lower())


def plain_names(given: str | Iterable[str] | None) -> list[str]:
    """From names, any of which may be several with commas between them."""
    texts = [given] if isinstance(given, str) else [] if given is None else given
    return [plain_name(name) for text in texts for name in text.split(",") if name.strip()]


class Aliases:
    """The user's names for our columns, as {ours: theirs}. Each holds in any table that has it.

    Messages refer to them as they are `called`.
    """

    def __init__(self, columns: Columns | None = None, called: str = "--column") -> None:
        pairs = {
            (plain_name(theirs), plain_name(ours))
            for ours, given in (columns or {}).items()
            for theirs in ([given] if isinstance(given, str) else given)
        }
        self.ours, self.called = dict(sorted(pairs)), called
        self.used: set[str] = set()
        if len(self.ours) < len(pairs):
            raise InputError(f"{called} gives one of your columns two of slantlab's names")

    def rename(self, header: Iterable[object]) -> list[str]:
        """A column that has our name gives way to the one that the user chose."""
        names = [plain_name(str(name)) for name in header]
        found = {theirs: ours for theirs, ours in self.ours.items() if theirs in names}
        self.used |= found.keys()
        return [found.get(name, "" if name in found.values() else name) for name in names]

    def spellings(self, ours: str) -> str:
        """A pattern for the cells that may head this column, even after a byte-order mark."""
        names = [ours, *(theirs for theirs, name in self.ours.items() if name == ours)]
        either = "|".join(map(re.escape, names)).replace("_", r"[\W_]+")
        return rf"(?i)\W*({either})\W*"

    def require_used(self, known: Collection[str]) -> None:
        """Otherwise a mistyped name for an optional column would pass unnoticed."""
        for theirs, ours in self.ours.items():
            if ours not in known:
                raise InputError(
                    f"{self.called} {ours}={theirs}: slantlab reads no `{ours}`. Its name comes "
                    "first, as in news_id=article_id"
                )
            if theirs not in self.used:
                raise InputError(f"{self.called} {ours}={theirs}: no table has a column `{theirs}`")
