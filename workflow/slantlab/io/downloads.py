"""Fetches a download once. It enters the cache only when it has proved to be the right file."""

import fcntl
import logging
import os
import re
import shutil
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import requests

from slantlab.errors import InputError
from slantlab.io.files import require_intact
from slantlab.io.licence import require_licence
from slantlab.io.origins import Download
from slantlab.io.transfer import transfer
from slantlab.io.writing import checksum, short_hash

ERROR_PAGE = re.compile(rb'\s*(<(!doctype|html|\?xml|error)|\{\s*"(error|message|code)")', re.I)

logger = logging.getLogger(__name__)
Reader = Callable[[Path], object]


def obtain(name: str, download: Download, read: Reader = require_intact) -> Path:
    """The verified local copy, or the file in the cache.

    Without a checksum, the proof is that `read` raises no InputError.
    """
    if download.path:
        if fault := _fault(file := Path(download.path).expanduser().resolve(), download, read):
            raise InputError(f"{download.path}: {fault}. {_way_out(name)}")
        return file
    require_licence([name])
    file = download.cached(name)

    def is_cached() -> bool:
        return file.exists() and not _fault(file, download, read)

    if is_cached():
        return file
    (work := file.with_name(f".{file.name}.partial")).mkdir(parents=True, exist_ok=True)
    with (work / "lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # another run may be fetching it
        try:
            if not is_cached():
                _fetch(name, download, read, work).replace(file)
            shutil.rmtree(work, ignore_errors=True)
        except InputError:
            if not any(part.stat().st_size for part in work.glob("*.part")):  # nothing to resume
                shutil.rmtree(work, ignore_errors=True)
            raise
    return file


def _way_out(name: str) -> str:
    key = f"downloads.{name}"
    return f"In the config, set `{key}.url` to a mirror or `{key}.path` to a local copy"


def _fetch(name: str, download: Download, read: Reader, work: Path) -> Path:
    """From the first address that gives the right file."""
    work.mkdir(exist_ok=True)  # a run that this one waited for may have removed it
    faults = []
    for url in download.addresses:
        partial = work / f"{short_hash(url)}.part"
        headers = _authorisation(name, download) if url == download.url else {}
        # Twice if it goes on from an earlier run's start, which may be what is wrong.
        for _ in range(1 + partial.exists()):
            if fault := _transfer_fault(url, partial, headers, name):
                break
            if not (fault := _fault(partial, download, read)):
                return partial
            partial.unlink()
        faults.append(f"{url}: {fault}")
        logger.debug("%s", faults[-1])
    raise InputError(". ".join([*faults, _way_out(name)]))


def _authorisation(name: str, download: Download) -> dict[str, str]:
    if not (variable := download.token_variable):
        return {}
    if not (token := os.environ.get(variable, "").strip()):
        raise InputError(f"{name}: the environment variable {variable} holds no token")
    return {"Authorization": f"Bearer {token}"}


def _transfer_fault(url: str, partial: Path, headers: dict[str, str], name: str) -> str:
    """Names only the type of an error, since its text can hold a header or a signed address."""
    try:
        transfer(url, partial, headers, f"Downloading {name}")
    except requests.HTTPError as error:
        status = error.response.status_code
        advice = "; if it needs a token, see `token_variable`" * (status in (401, 403))
        return f"the server answered {status}{advice}"
    except requests.exceptions.ChunkedEncodingError:
        return "the transfer was cut short; a new run resumes it"
    except (requests.RequestException, ValueError) as error:
        return f"cannot be reached ({type(error).__name__})"
    return ""


def _fault(file: Path, download: Download, read: Reader) -> str:
    """Why it is not the right file; empty if it is."""
    if download.sha256 and (found := checksum(file)) == download.sha256:
        return ""
    with file.open("rb") as stream:
        if ERROR_PAGE.match(stream.read(200)):
            return "an HTML page or an error message arrived instead of the file"
    if download.sha256:
        advice = "set its `sha256` only if you trust this copy"
        return f"its checksum is {found}, not {download.sha256}; {advice}"
    if download.size and (size := file.stat().st_size) != download.size:
        return f"it has {size:,} bytes, not the `size` of {download.size:,}"
    with TemporaryDirectory() as folder:  # readers go by a file's name
        (named := Path(folder, download.file_name)).symlink_to(file)
        try:
            read(named)
        except InputError as error:
            return "cannot be read" + str(error).removeprefix(str(named))
    return ""
