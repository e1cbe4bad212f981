"""Copying the authors' files from a folder or a server into a local folder, each checked against its hash."""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from urllib.parse import quote

import httpx
from tenacity import RetryCallState, retry, retry_if_exception_type, stop_after_attempt, wait_exponential

from apibank.core.errors import InputError
from apibank.core.paths import DATA
from apibank.core.progress import Progress

COMMIT = "1d76900822d9ecfcd6e9eb0ca64a073cb892b735"
PINNED_URL = f"https://raw.githubusercontent.com/AlibabaResearch/DAMO-ConvAI/{COMMIT}/api-bank"

_ATTEMPTS = 4
_BACK_OFF = wait_exponential(multiplier=0.25, exp_base=4, max=3)
_LONGEST_WAIT = 60
_MAX_BYTES = 512 * 1024**2
_WORTH_RETRYING = (408, 416, 429)

Getter = Callable[[str, str, Path], bool]
"""Puts the file with this path and hash at this target. False if the source does not have it."""


class _TransientError(Exception):
    def __init__(self, cause: str, wait: float = 0) -> None:
        super().__init__(cause)
        self.wait = wait


_FAILURES = (httpx.HTTPError, httpx.InvalidURL, _TransientError)


def released_files() -> dict[str, str]:
    """Each file's path and git blob hash at the pinned commit."""
    folders = json.loads((DATA / "official-files.json").read_bytes())
    return {
        f"{folder}/{name}".removeprefix("./"): blob for folder, names in folders.items() for name, blob in names.items()
    }


def blob_hash(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()


def fetch_files(source: str, files: Mapping[str, str], folder: Path, progress: Progress) -> list[str]:
    """Completes `folder` from `source`, and returns the paths that neither has.

    What has arrived stays, half files too, so that a second run goes on where the first stopped.
    """
    wanted = {path: blob for path, blob in files.items() if not _holds(folder / path, blob)}
    absent = []
    with _getter(source) as get:
        pool = ThreadPoolExecutor(max_workers=6)
        try:
            jobs = {pool.submit(get, path, blob, folder / path): path for path, blob in wanted.items()}
            for done, job in enumerate(as_completed(jobs), len(files) - len(wanted) + 1):
                if not job.result():
                    absent.append(jobs[job])
                progress("Getting files", done, len(files))
        except OSError as error:
            raise InputError(f"{error.filename or folder} cannot be used: {error.strerror}.") from None
        finally:
            pool.shutdown(cancel_futures=True)
    return sorted(absent)


def _holds(target: Path, blob: str) -> bool:
    if target.is_file() and blob_hash(target.read_bytes()) != blob:
        target.unlink()
    return target.is_file()


@contextmanager
def _getter(source: str) -> Iterator[Getter]:
    if source.lower().startswith(("http://", "https://")):
        # Byte ranges count the file's own bytes, so it must not come compressed.
        with httpx.Client(follow_redirects=True, timeout=30, headers={"Accept-Encoding": "identity"}) as client:
            yield partial(_download, client, source.rstrip("/"))
        return
    root = Path(source).expanduser()
    if not root.is_dir():
        raise InputError(f"{source} is neither a folder nor an http(s) URL.")
    yield partial(_copy, root / "api-bank" if (root / "api-bank" / "init_database").is_dir() else root)


def _copy(root: Path, path: str, blob: str, target: Path) -> bool:
    if not (root / path).is_file():
        return False
    content = (root / path).read_bytes()
    # Git on Windows changes the line ends as it checks files out.
    original = next((each for each in (content, content.replace(b"\r\n", b"\n")) if blob_hash(each) == blob), None)
    if original is None:
        raise InputError(
            f"{root / path} is not the released file: its hash differs. "
            "Replace or remove it, and download again. Nothing was loaded."
        )
    part = _part(target)
    part.write_bytes(original)
    part.replace(target)
    return True


def _download(client: httpx.Client, base: str, path: str, blob: str, target: Path) -> bool:
    try:
        return _attempt(client, f"{base}/{quote(path)}", blob, target)
    except _FAILURES as error:
        raise InputError(
            f"{path} could not be downloaded in {_ATTEMPTS} attempts: {error}. "
            "Nothing was loaded. Download again to go on from here."
        ) from None


def _wait(state: RetryCallState) -> float:
    error = state.outcome and state.outcome.exception()
    return max(_BACK_OFF(state), error.wait if isinstance(error, _TransientError) else 0)


@retry(retry=retry_if_exception_type(_FAILURES), stop=stop_after_attempt(_ATTEMPTS), wait=_wait, reraise=True)
def _attempt(client: httpx.Client, url: str, blob: str, target: Path) -> bool:
    part = _part(target)
    have = part.stat().st_size if part.exists() else 0
    with client.stream("GET", url, headers={"Range": f"bytes={have}-"} if have else {}) as response:
        status = response.status_code
        if status in (404, 410):
            return False
        if status == 416:
            part.unlink(missing_ok=True)
        if status >= 500 or status in _WORTH_RETRYING:
            asked = response.headers.get("Retry-After", "")
            wait = min(int(asked), _LONGEST_WAIT) if asked.isdecimal() else 0
            raise _TransientError(f"the server answered {status}", wait)
        if not response.is_success:
            raise InputError(f"The server answered {status} for {response.url.path}. Nothing was loaded.")
        with part.open("ab" if status == 206 else "wb") as stream:
            for chunk in response.iter_bytes():
                stream.write(chunk)
                if stream.tell() > _MAX_BYTES:  # The hash will refuse it.
                    break
    if blob_hash(part.read_bytes()) != blob:
        part.unlink()
        raise _TransientError("it is not the released file: its hash differs")
    part.replace(target)
    return True


def _part(target: Path) -> Path:
    target.parent.mkdir(parents=True, exist_ok=True)
    return target.with_name(f"{target.name}.part")
