"""Progress bars that appear on long steps only, and stay readable in a log."""

import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm


class LineByLine:
    """Gives each redrawn bar a line of its own."""

    def write(self, text: str) -> None:
        if text.strip():
            print(text.strip(), file=sys.stderr, flush=True)


def progress(items: Iterable[Any] | None, label: str, **options: Any) -> Any:
    if not sys.stderr.isatty():
        options |= {"mininterval": 30, "maxinterval": 60, "delay": 30, "file": LineByLine()}
    return tqdm(items, desc=label, leave=False, **{"delay": 2} | options)
