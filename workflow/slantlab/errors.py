"""The error that users see as a plain message, without a traceback."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


class InputError(Exception):
    """A fault in a file or setting that the user can mend."""


@contextmanager
def stop_on_fault() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        sys.exit(f"Error: {error}")
