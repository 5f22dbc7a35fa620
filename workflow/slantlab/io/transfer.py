"""Copies an address into a file, and goes on where an earlier attempt stopped."""

import logging
import time
from http import HTTPStatus
from pathlib import Path

import requests

from slantlab.io.progress import Progress

TRIES, PAUSE, TIMEOUT, CHUNK_BYTES = 3, 2, 60, 2**16

logger = logging.getLogger(__name__)


def transfer(url: str, partial: Path, headers: dict[str, str], label: str) -> None:
    """Gives up after some attempts in a row that got no further."""
    failures, furthest = 0, _size(partial)
    while True:
        try:
            return _attempt(url, partial, headers, label)
        except requests.RequestException as error:
            failures = 1 if _size(partial) > furthest else failures + 1
            furthest, answer = max(furthest, _size(partial)), error.response
            is_final = answer is not None and answer.status_code in (401, 403, 404, 410)
            if is_final or failures == TRIES:
                raise
            time.sleep(PAUSE * failures)


def _size(file: Path) -> int:
    return file.stat().st_size if file.exists() else 0


def _attempt(url: str, partial: Path, headers: dict[str, str], label: str) -> None:
    # If the server's file is no longer this version, If-Range makes it send the whole.
    version, done = partial.with_suffix(".version"), _size(partial)
    wanted = {"Accept-Encoding": "identity", "Range": f"bytes={done}-" if done else ""}
    wanted["If-Range"] = version.read_text() if done and version.exists() else ""
    asked = headers | {name: value for name, value in wanted.items() if value}
    with requests.get(url, headers=asked, stream=True, timeout=TIMEOUT) as answer:
        if done and answer.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            partial.unlink()
            return _attempt(url, partial, headers, label)
        answer.raise_for_status()
        if answer.status_code != HTTPStatus.PARTIAL_CONTENT:
            done = 0
            version.write_text(
                answer.headers.get("ETag") or answer.headers.get("Last-Modified", "")
            )
        length, due = int(answer.headers.get("Content-Length", 0)), 0.0
        with partial.open("ab" if done else "wb") as file:
            for chunk in answer.iter_content(CHUNK_BYTES):
                file.write(chunk)
                if time.monotonic() > due:
                    logger.debug(Progress(label, file.tell(), length and done + length, True))
                    due = time.monotonic() + 1
