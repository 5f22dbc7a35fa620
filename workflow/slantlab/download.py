"""Fetches a source once into the cache, verified, and links it into a run."""

import hashlib
import logging
import os
import shutil
import time
from pathlib import Path
from typing import Any

import requests

from slantlab.errors import InputError
from slantlab.files import open_bytes, replacing
from slantlab.fingerprint import checksum
from slantlab.licence import require_licence
from slantlab.locations import cache
from slantlab.progress import progress

PAUSES = (1, 4)  # seconds before each retry
TIMEOUT = 60

log = logging.getLogger(__name__)


class TransferError(Exception):
    def __init__(self, cause: str, retry: bool = False) -> None:
        super().__init__(cause)
        self.retry = retry


def download(link: Path, name: str, entry: dict[str, Any]) -> None:
    link.symlink_to(obtain(name, **entry))


def obtain(
    name: str,
    url: str | None,
    path: str | None,
    sha256: str | None,
    size: int | None,
    token_variable: str | None,
) -> Path:
    """The verified local copy, or the file in the cache."""
    try:
        if path:
            _verify(file := Path(path).expanduser().resolve(), sha256, size)
            return file
        assert url
        require_licence([name])
        key = sha256 or hashlib.sha256(url.encode()).hexdigest()
        file = cache() / f"{name}-{key[:16]}"
        if not file.exists() or (sha256 and checksum(file) != sha256):
            with replacing(file) as partial:
                _fetch(url, partial, name, token_variable)
                _verify(partial, sha256, size)
        return file
    except TransferError as error:
        raise InputError(
            f"{path or url}: {error}. In the config, set `downloads.{name}.url` to a mirror or "
            f"`downloads.{name}.path` to a local copy"
        ) from None


def _fetch(url: str, file: Path, name: str, token_variable: str | None) -> None:
    headers = {"Accept-Encoding": "identity"}
    if token_variable:
        if not (token := os.environ.get(token_variable, "").strip()):
            raise InputError(f"{name}: the environment variable {token_variable} holds no token")
        headers["Authorization"] = f"Bearer {token}"
    for pause in (*PAUSES, None):
        try:
            return _transfer(url, file, name, headers)
        except TransferError as error:
            if pause is None or not error.retry:
                raise
            log.warning("%s: %s; trying again", name, error)
            time.sleep(pause)


def _transfer(url: str, file: Path, name: str, headers: dict[str, str]) -> None:
    # Only an error's type is shown: its text can hold a header or a signed address.
    try:
        response = requests.get(url, headers=headers, stream=True, timeout=TIMEOUT)
    except (requests.RequestException, ValueError) as error:
        raise TransferError(f"cannot be reached ({type(error).__name__})", retry=True) from None
    with response:
        if (status := response.status_code) != 200:
            hint = "; if it needs a token, see `token_variable`" if status in (401, 403) else ""
            raise TransferError(
                f"the server answered {status}{hint}", status == 429 or status >= 500
            )
        total = int(response.headers.get("Content-Length", 0)) or None
        try:
            with (
                file.open("wb") as out,
                progress(None, name, total=total, unit="B", unit_scale=True) as bar,
            ):
                for block in response.iter_content(2**20):
                    bar.update(out.write(block))
        except requests.RequestException:
            raise TransferError("the transfer was cut short", retry=True) from None


def _verify(file: Path, sha256: str | None, size: int | None) -> None:
    with file.open("rb") as stream:
        if stream.read(200).lstrip().lower().startswith((b"<!doctype html", b"<html")):
            raise TransferError("an HTML page arrived instead of the file")
    if sha256 and (found := checksum(file)) != sha256:
        raise TransferError(
            f"its checksum is {found}, not {sha256}; set its `sha256` only if you trust this copy"
        )
    if size and not sha256 and (found_size := file.stat().st_size) != size:
        raise TransferError(f"it has {found_size:,} bytes, not the `size` of {size:,}")


def unpack(archive: Path, files: list[Path]) -> None:
    """Takes members by their base names, so that no path inside an archive is ever followed."""
    for file in files:
        with open_bytes(archive, file.name) as (stream, _), file.open("wb") as out:
            shutil.copyfileobj(stream, out)
