"""Fetches a source once into the cache, verified."""

import hashlib
import logging
import os
from pathlib import Path

import pooch
import requests

from slantlab.errors import InputError
from slantlab.io.licence import require_licence
from slantlab.io.locations import cache
from slantlab.io.origins import Download
from slantlab.io.progress import Progress
from slantlab.io.writing import checksum

RETRIES, TIMEOUT, CHUNK_BYTES = 2, 60, 2**20

logger = logging.getLogger(__name__)


class WrongFileError(Exception):
    """A fault that trying again would not mend."""


def obtain(name: str, download: Download) -> Path:
    """The verified local copy, or the file in the cache."""
    try:
        if download.path:
            _verify(file := Path(download.path).expanduser().resolve(), download)
            return file
        require_licence([name])
        return _fetch(name, download)
    except WrongFileError as error:
        cause = str(error)
    # Only the type of these errors is shown: their text can hold a header or a signed address.
    except requests.HTTPError as error:
        cause = f"the server answered {error.response.status_code}"
        if error.response.status_code in (401, 403):
            cause += "; if it needs a token, see `token_variable`"
    except requests.exceptions.ChunkedEncodingError:
        cause = "the transfer was cut short"
    except (requests.RequestException, ValueError) as error:
        cause = f"cannot be reached ({type(error).__name__})"
    raise InputError(
        f"{download.path or download.url}: {cause}. In the config, set `downloads.{name}.url` to "
        f"a mirror or `downloads.{name}.path` to a local copy"
    ) from None


def _fetch(name: str, download: Download) -> Path:
    assert download.url
    headers = {"Accept-Encoding": "identity"}
    if variable := download.token_variable:
        if not (token := os.environ.get(variable, "").strip()):
            raise InputError(f"{name}: the environment variable {variable} holds no token")
        headers["Authorization"] = f"Bearer {token}"

    def transfer(url: str, partial: str, _: pooch.Pooch) -> None:
        Path(partial).unlink()  # pooch made it private, but a cache may be a whole group's
        pooch.HTTPDownloader(_Meter(name), CHUNK_BYTES, headers=headers, timeout=TIMEOUT)(
            url, partial, None
        )
        _verify(Path(partial), download)

    file = f"{name}-{(download.sha256 or hashlib.sha256(download.url.encode()).hexdigest())[:16]}"
    registry, urls = {file: download.sha256}, {file: download.url}
    files = pooch.create(cache(), "", registry=registry, urls=urls, retry_if_failed=RETRIES)
    return Path(files.fetch(file, downloader=transfer))


class _Meter:
    """The progress bar that pooch expects."""

    def __init__(self, name: str) -> None:
        self.label, self.done, self.total = f"Downloading {name}", 0, 0

    def update(self, size: int) -> None:
        self.done = min(self.done + size, self.total)
        logger.debug(Progress(self.label, self.done, self.total, whole_job=True))

    def reset(self) -> None: ...

    def close(self) -> None: ...


def _verify(file: Path, download: Download) -> None:
    with file.open("rb") as stream:
        if stream.read(200).lstrip().lower().startswith((b"<!doctype html", b"<html")):
            raise WrongFileError("an HTML page arrived instead of the file")
    if download.sha256 and (found := checksum(file)) != download.sha256:
        raise WrongFileError(
            f"its checksum is {found}, not {download.sha256}; set its `sha256` only if you trust "
            "this copy"
        )
    if download.size and not download.sha256 and (size := file.stat().st_size) != download.size:
        raise WrongFileError(f"it has {size:,} bytes, not the `size` of {download.size:,}")
