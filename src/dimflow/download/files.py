"""Fetch one file. It gets its name only once its checksum is right, so a file that exists is whole."""

import errno
import gzip
import logging
import shutil
import sys
import time
import zlib
from contextlib import suppress
from email.utils import parsedate_to_datetime
from hashlib import file_digest
from pathlib import Path
from urllib.parse import urlsplit

import requests
import urllib3
from filelock import FileLock
from tqdm import tqdm

from dimflow.core.errors import InputError

log = logging.getLogger("dimflow")
PAUSES = (0, 1, 4, 15)
LONGEST_PAUSE_SECONDS = 600
TIMEOUT_SECONDS = 60
PROGRESS_FROM_BYTES = 5_000_000
WORTH_RETRYING = {408, 416, 429, 500, 502, 503, 504}
CONNECTION_ERRORS = (requests.RequestException, urllib3.exceptions.HTTPError)


class _WrongChecksum(Exception):
    pass


def fetch(addresses: list[str], checksum: str, size: int | None, target: Path) -> None:
    """Try each address, a URL or a local file, and again after a pause where the failure may pass.

    What has arrived is kept, so a later try or run goes on from there. A try that gets further is not counted.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    part = target.with_name(f".{target.name}.part")
    # Another study may want the same file at the same moment.
    with FileLock(target.with_name(f".{target.name}.lock")):
        if target.exists() and _matches(target, checksum):
            return
        if size and size - _length(part) > shutil.disk_usage(target.parent).free:
            raise _disk_full(target)
        failures: dict[str, str] = {}
        tries, furthest, asked_pause = 0, _length(part), 0.0
        while addresses and tries < len(PAUSES):
            time.sleep(max(PAUSES[tries], asked_pause))
            again, asked_pause = list[str](), 0
            for address in addresses:
                try:
                    _retrieve(address, checksum, size, part)
                    part.replace(target)
                    return
                except (OSError, _WrongChecksum, *CONNECTION_ERRORS) as error:
                    failures[address], may_pass = _explain(error, target)
                    if (pause := _retry_after(error)) > LONGEST_PAUSE_SECONDS:
                        failures[address] += f", and the server asks for a pause of {pause / 60:.0f} minutes"
                    elif may_pass:
                        again, asked_pause = [*again, address], max(asked_pause, pause)
            if asked_pause:
                log.info("waiting %.0f s, as the server asks", asked_pause)
            addresses, tries = again, 1 if _length(part) > furthest else tries + 1
            furthest = max(furthest, _length(part))
    raise InputError(
        f"{target.name} could not be downloaded:\n"
        + "".join(f"  {_without_password(address)}: {reason}\n" for address, reason in failures.items())
        + f"Run again to retry, name another copy under 'sources', or put the file at {target} yourself."
    )


def _length(part: Path) -> int:
    return part.stat().st_size if part.exists() else 0


def _matches(path: Path, checksum: str) -> bool:
    algorithm, _, expected = checksum.lower().rpartition(":")
    with path.open("rb") as file:
        return file_digest(file, algorithm or "sha256").hexdigest() == expected


def _retrieve(address: str, checksum: str, size: int | None, part: Path) -> None:
    gzipped = False
    if urlsplit(address).scheme not in ("http", "https"):
        shutil.copyfile(address, part)
    elif _length(part) != size:
        gzipped = _receive(address, size, part)
    if _matches(part, checksum):
        return
    # A server that says 'gzip' may have packed the file, or may only be describing a .gz file.
    if gzipped:
        unpacked = part.with_suffix(".unpacked")
        with (
            unpacked.open("wb") as file,
            suppress(EOFError, gzip.BadGzipFile, zlib.error),
            gzip.open(part) as source,
        ):
            shutil.copyfileobj(source, file)
        unpacked.replace(part)
        if _matches(part, checksum):
            return
    # A connection that states no length can be cut without an error.
    if not gzipped and size and _length(part) < size and urlsplit(address).scheme in ("http", "https"):
        raise requests.ConnectionError
    part.unlink()
    raise _WrongChecksum


def _receive(address: str, size: int | None, part: Path) -> bool:
    """Add to the part the bytes as they are sent, and say whether the server calls them gzipped."""
    have = _length(part)
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={have}-"} if have else {})
    with requests.get(address, headers=headers, stream=True, timeout=TIMEOUT_SECONDS) as response:
        if response.status_code == requests.codes.range_not_satisfiable:
            part.unlink(missing_ok=True)
        response.raise_for_status()
        resumed = response.headers.get("Content-Range", "").startswith(f"bytes {have}-")
        quiet = not sys.stderr.isatty() and (size or 0) < PROGRESS_FROM_BYTES
        with (
            part.open("ab" if resumed else "wb") as file,
            tqdm(
                total=size, initial=have * resumed, unit="B", unit_scale=True, disable=quiet, mininterval=1
            ) as progress,
        ):
            while chunk := response.raw.read1(2**20, decode_content=False):
                progress.update(file.write(chunk))
        if response.raw.length_remaining:
            raise requests.ConnectionError
        return "gzip" in response.headers.get("Content-Encoding", "")


def _retry_after(error: Exception) -> float:
    """The seconds that the server asks to be left alone for."""
    response = getattr(error, "response", None)
    asked = "" if response is None else response.headers.get("Retry-After", "").strip()
    try:
        return float(asked) if asked.isdigit() else parsedate_to_datetime(asked).timestamp() - time.time()
    except ValueError:
        return 0


def _explain(error: Exception, target: Path) -> tuple[str, bool]:
    """Why an attempt failed, and whether another might succeed."""
    if isinstance(error, requests.HTTPError) and error.response is not None:
        status = error.response.status_code
        return f"HTTP {status} {error.response.reason}", status in WORTH_RETRYING
    if isinstance(error, CONNECTION_ERRORS):
        return f"the connection failed or was cut ({type(error).__name__})", True
    if isinstance(error, OSError):
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise _disk_full(target) from None
        return str(error), False
    return "wrong checksum, so the file was discarded", True


def _disk_full(target: Path) -> InputError:
    return InputError(
        f"the disk is too full for {target}. Free some space, or set data_dir to a larger disk."
    )


def _without_password(address: str) -> str:
    parts = urlsplit(address)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
