"""Long steps say how far they are, as log records. The command line and jobs display them."""

import logging
import time
from collections.abc import Iterable, Iterator
from operator import length_hint
from typing import NamedTuple, TypeVar

QUIET_SECONDS = 2

Item = TypeVar("Item")
logger = logging.getLogger(__name__)


class Progress(NamedTuple):
    """`total` is 0 if it is unknown. `whole_job` marks the step that takes most of a job's time."""

    label: str
    done: int
    total: int
    whole_job: bool = False

    def __str__(self) -> str:
        return f"{self.label}: {self.done / self.total:.0%}" if self.total else f"{self.label}…"


def progress[Item](
    items: Iterable[Item], label: str, total: int = 0, start: int = 0, whole_job: bool = False
) -> Iterator[Item]:
    """Yields the items, which are numbers `start` onwards of `total`."""
    total, due = total or length_hint(items), time.monotonic() + QUIET_SECONDS * (not whole_job)
    for done, item in enumerate(items, start):
        if time.monotonic() >= due:
            logger.debug(Progress(label, done, total, whole_job))
            due = time.monotonic() + 1
        yield item
