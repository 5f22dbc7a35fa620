"""The error that users see as a plain message, without a traceback."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


class InputError(Exception):
    """A fault in a file or setting that the user can mend."""


class Rows(ABC):
    """Rows of a user's file that know where they stand in it, so that an error can say so."""

    @abstractmethod
    def place(self, row: int) -> str:
        """Such as `news.tsv, line 7`."""

    def fault(self, row: int, cause: str) -> InputError:
        return InputError(f"{self.place(row)}: {cause}")

    def require_all(self, valid: ArrayLike, cause: str | Callable[[int], str]) -> None:
        """Stops at the first row that is not valid. `cause` may be a function of that row."""
        import numpy as np  # here, so that `import slantlab` stays fast

        if not (valid := np.asarray(valid)).all():
            row = int(valid.argmin())
            raise self.fault(row, cause if isinstance(cause, str) else cause(row))


@contextmanager
def stop_on_fault() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        sys.exit(f"Error: {error}")
