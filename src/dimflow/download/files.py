"""Fetch one file. It gets its name only once its checksum is right, so a file that exists is whole."""

import errno
import logging
import shutil
import sys
import time
from pathlib import Path
from urllib.parse import urlsplit

import pooch
import requests
from filelock import FileLock

from dimflow.errors import InputError

log = logging.getLogger("dimflow")
PAUSES = (0, 1, 4)
TIMEOUT_SECONDS = 60
PROGRESS_FROM_BYTES = 5_000_000
WORTH_RETRYING = {408, 429, 500, 502, 503, 504}


def fetch(addresses: list[str], checksum: str, size: int | None, target: Path) -> None:
    """Try each address, a URL or a local file, and again after a pause where the failure may pass."""
    pooch.get_logger().setLevel(logging.ERROR)
    target.parent.mkdir(parents=True, exist_ok=True)
    # Another study may want the same file at the same moment.
    with FileLock(target.with_name(f".{target.name}.lock")):
        if size and not target.exists() and size > shutil.disk_usage(target.parent).free:
            raise _disk_full(target)
        failures: dict[str, str] = {}
        for pause in PAUSES:
            time.sleep(pause if addresses else 0)
            again = []
            for address in addresses:
                try:
                    _retrieve(address, checksum, size, target)
                    return
                except (OSError, ValueError) as error:
                    failures[address], may_pass = _explain(error, target)
                    again += [address] * may_pass
            addresses = again
    raise InputError(
        f"{target.name} could not be downloaded:\n"
        + "".join(f"  {_without_password(address)}: {reason}\n" for address, reason in failures.items())
        + f"Run again to retry, name another copy under 'sources', or put the file at {target} yourself."
    )


def _retrieve(address: str, checksum: str, size: int | None, target: Path) -> None:
    if urlsplit(address).scheme in ("http", "https"):
        progress = sys.stderr.isatty() or (size or 0) >= PROGRESS_FROM_BYTES
        # Some servers mark .gz files as compressed in transit, and they would arrive unpacked.
        headers = {"Accept-Encoding": "identity"}
        downloader = pooch.HTTPDownloader(
            progress, chunk_size=2**20, timeout=TIMEOUT_SECONDS, headers=headers
        )
    else:
        downloader = lambda source, output, _: shutil.copyfile(source, output)  # noqa: E731
    fresh = not target.exists()
    pooch.retrieve(address, checksum, target.name, target.parent, downloader=downloader)
    if fresh:
        # pooch's temporary file is private, which would shut out the others who share this folder.
        target.chmod(target.parent.stat().st_mode & 0o666)


def _explain(error: Exception, target: Path) -> tuple[str, bool]:
    """Why an attempt failed, and whether another might succeed."""
    if isinstance(error, requests.HTTPError) and error.response is not None:
        status = error.response.status_code
        return f"HTTP {status} {error.response.reason}", status in WORTH_RETRYING
    if isinstance(error, requests.RequestException):
        return f"the connection failed or was cut ({type(error).__name__})", True
    if isinstance(error, OSError):
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise _disk_full(target) from None
        return str(error), False
    # A connection that is cut without a stated length also ends here.
    return "wrong checksum, so the file was discarded", True


def _disk_full(target: Path) -> InputError:
    return InputError(
        f"the disk is too full for {target}. Free some space, or set data_dir to a larger disk."
    )


def _without_password(address: str) -> str:
    parts = urlsplit(address)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
