"""The one place that reads people's files, however they were saved: any common encoding, zipped or not."""

import gzip
import io
import json
import math
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from pathlib import Path, PurePosixPath
from typing import IO, Any

from pydantic import ValidationError

from apibank.core.errors import InputError, explain

MAX_BYTES = 1024**3
"""Of one file, and of all that one archive unpacks to."""
UNPACKING_ERRORS = (OSError, EOFError, RuntimeError, UnicodeError, zlib.error, zipfile.BadZipFile, tarfile.TarError)

_DATA_SUFFIXES = (".json", ".jsonl", ".ndjson", ".parquet", ".eval", ".csv", ".tsv", ".xlsx")
_ARCHIVE_SUFFIXES = (".gz", ".zip", ".tar", ".tgz")
_ARCHIVES_DEEP = 4
_CHUNK = 1 << 20
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp874", "cp932", "cp949", "gb18030", "big5hkscs", *(f"cp{page}" for page in range(1250, 1258))),
)
"""Unicode, and what Windows saves in each language. With more to choose from, chardet takes ASCII for UTF-7."""
_MAX_NESTING = 100
# Also a comment, or the fence around what was pasted from a chat.
_BETWEEN_VALUES = re.compile(r"(?:[\s,\ufeff\x1a]+|```(?:\w*(?=\s))?|(?://|#)[^\r\n]*)*+")
_NEXT_ROW = re.compile(r"[\r\n](?=\{)|\Z")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


@dataclass(frozen=True)
class JsonRow:
    where: str
    """The file and the row, for messages."""
    value: Any
    fault: str | None = None
    """Why it is not JSON. Its value is then its text."""
    not_finite: str | None = None
    """Why it is not strict JSON, if it has NaN or Infinity. Each is then text in its value."""


@dataclass(frozen=True)
class InputFile:
    name: str
    """Its path as the person knows it, with forward slashes."""
    data: bytes
    found: bool = False
    """Whether it was in a folder or an archive, and not named itself."""
    source: Path | None = None
    """The file on this machine that it was read or unpacked from. An upload has none."""

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name).stem

    @cached_property
    def _encoding(self) -> str | None:
        import chardet

        found = chardet.detect(self.data, max_bytes=MAX_BYTES, include_encodings=_ENCODINGS, compat_names=False)
        return found["encoding"]

    def text(self) -> str:
        if self._encoding is None:
            raise InputError(f"{self.name} is not a text file. Save it as text, in UTF-8.")
        try:
            return self.data.decode(self._encoding)
        except UnicodeDecodeError as error:
            line = self.data.count(b"\n", 0, error.start) + 1
            raise InputError(f"{self.name}, line {line}: this is not readable text. Save it as UTF-8.") from None

    def json_rows(self) -> list[JsonRow]:
        """The items of a JSON array, or the values of JSON Lines, whatever the file is called."""
        rows = list(self.loose_rows())
        for row in rows:
            if fault := row.fault or row.not_finite:
                raise InputError(f"{row.where}: {fault}.")
        return rows

    def loose_rows(self) -> Iterator[JsonRow]:
        """As `json_rows`, with the faulty ones among them."""
        values = json_values(self.text(), self.name)
        first = list(islice(values, 2))
        if len(first) == 1 and isinstance(first[0].value, list):
            for number, value in enumerate(first[0].value, 1):
                yield JsonRow(
                    f"{self.name}, row {number}", value, not_finite=first[0].not_finite if number == 1 else None
                )
        else:
            yield from chain(first, values)


def read_paths(paths: Iterable[Path], *, suffixes: tuple[str, ...] = _DATA_SUFFIXES) -> list[InputFile]:
    """The files at these paths, with folders and archives searched for those that have one of the `suffixes`."""
    files = []
    for path in paths:
        inside = sorted(each for each in path.rglob("*") if each.is_file()) if path.is_dir() else []
        found = [each for each in inside if _is_data(each.relative_to(path).as_posix(), suffixes)]
        if path.is_dir() and not found:
            raise InputError(f"The folder {path} holds no data files.")
        for each in found or [path]:
            try:
                unpacked = unpack(each.as_posix(), _read(each), found=bool(found), suffixes=suffixes)
            except OSError as error:
                raise InputError(f"{each} cannot be read: {error.strerror}.") from None
            files += [replace(file, source=each) for file in unpacked]
    return files


def unpack(
    name: str, data: bytes, *, found: bool = False, suffixes: tuple[str, ...] = _DATA_SUFFIXES
) -> list[InputFile]:
    """What a zip, tar or gzip archive holds, with archives inside it unpacked too; any other file as it is."""
    if len(data) > MAX_BYTES:
        raise too_large(name, MAX_BYTES)
    files: list[InputFile] = []
    waiting, unpacked = [(InputFile(name, data, found), 0)], 0
    while waiting:
        file, depth = waiting.pop()
        inside = _members(file, suffixes, room=MAX_BYTES - unpacked)
        if inside is None:
            files.append(file)
        elif depth == _ARCHIVES_DEEP:
            raise InputError(f"{name} holds archives more than {_ARCHIVES_DEEP} deep. Unpack it first.")
        elif not inside:
            raise InputError(f"The archive {file.name} holds no data files.")
        else:
            unpacked += sum(len(each.data) for each in inside)
            waiting += [(each, depth + 1) for each in sorted(inside, key=lambda each: each.name, reverse=True)]
    return files


def _members(file: InputFile, suffixes: tuple[str, ...], room: int) -> list[InputFile] | None:
    """None if it is no archive."""
    name, packed = file.name, io.BytesIO(file.data)
    try:
        if file.data.startswith(b"\x1f\x8b"):
            with gzip.open(packed) as stream:
                size = sum(map(len, _chunks(stream, name, room)))  # Measured first, so that a refusal takes no memory.
                stream.rewind()
                return [InputFile(re.sub(r"(?i)\.gz\Z", "", name), stream.read(size), file.found)]
        if file.data.startswith(b"PK\x03\x04"):
            with zipfile.ZipFile(packed) as archive:
                if "[Content_Types].xml" in archive.namelist():  # A workbook is a zip, too.
                    return None
                if unpacked_size(archive) > room:
                    raise too_large(name, MAX_BYTES)
                entries = {entry.replace("\\", "/"): entry for entry in archive.namelist()}  # As PowerShell zips.
                wanted = [path for path in entries if _is_data(path, suffixes)]
                return [InputFile(f"{name}/{path}", unzipped(archive, entries[path]), found=True) for path in wanted]
        if file.data[257:263] in (b"ustar\0", b"ustar ") and b"\0" in file.data[:257]:
            with tarfile.open(fileobj=packed, mode="r:") as tar:
                members = [member for member in tar if member.isfile() and _is_data(member.name, suffixes)]
                if sum(member.size for member in members) > room:
                    raise too_large(name, MAX_BYTES)
                streams = ((member.name, tar.extractfile(member)) for member in members)
                return [InputFile(f"{name}/{path}", each.read(), found=True) for path, each in streams if each]
    except UNPACKING_ERRORS as error:
        raise InputError(f"The archive {name} cannot be unpacked: {error}.") from None
    return None


def unpacked_size(archive: zipfile.ZipFile) -> int:
    return sum(entry.file_size for entry in archive.infolist())


def unzipped(archive: zipfile.ZipFile, name: str) -> bytes:
    """Unpacks no more than the size that the archive states, which Python can promise only for these methods."""
    entry = archive.getinfo(name)
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile("it is packed by an unusual method; unpack it yourself, or zip it with Deflate")
    with archive.open(entry) as stream:
        return stream.read(entry.file_size + 1)


def too_large(name: str, limit: int) -> InputError:
    return InputError(f"{name} holds more than {limit // 1024**2:,} MB. Split it into smaller files.")


@contextmanager
def reading(where: str) -> Iterator[None]:
    """Turns a record's validation error, or any `ValueError`, into a message that names the file and the row."""
    try:
        yield
    except ValidationError as error:
        raise InputError(f"{where}: {explain(error)}.") from None
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"{where}: {error}.") from None


def _is_data(name: str, suffixes: tuple[str, ...]) -> bool:
    hidden = any(part != "." and part.startswith((".", "__MACOSX")) for part in name.split("/"))
    return name.lower().endswith(suffixes + _ARCHIVE_SUFFIXES) and not hidden


def _read(path: Path) -> bytes:
    if path.stat().st_size > MAX_BYTES:
        raise too_large(path.as_posix(), MAX_BYTES)
    with path.open("rb") as stream:  # A pipe has no size.
        return stream.read() if path.is_file() else b"".join(_chunks(stream, path.as_posix(), MAX_BYTES))


def _chunks(stream: IO[bytes] | gzip.GzipFile, name: str, room: int) -> Iterator[bytes]:
    while chunk := stream.read(_CHUNK):
        if (room := room - len(chunk)) < 0:
            raise too_large(name, MAX_BYTES)
        yield chunk


def json_values(text: str, name: str) -> Iterator[JsonRow]:
    """Each value of the file `name`. Nothing in one is unfit to store. After a broken object it goes on at the next."""
    not_finite: list[str] = []

    def number(written: str) -> float | str:
        try:
            return _finite(written)
        except ValueError as error:
            not_finite.append(str(error))
            return written

    decoder = json.JSONDecoder(strict=False, parse_constant=number, parse_float=number)
    line, start, end = 1, 0, 0
    while (gap := _BETWEEN_VALUES.match(text, end)) and gap.end() < len(text):
        line += text.count("\n", start, gap.end())
        start, at, fault = gap.end(), line, None
        not_finite.clear()
        try:
            value, end = decoder.raw_decode(text, start)
            brackets = text.count("[", start, end) + text.count("{", start, end)
            if brackets > _MAX_NESTING or _SURROGATE_ESCAPE.search(text, start, end):
                value = _storable(value, depth=0)
        except json.JSONDecodeError as error:
            # A line that was cut short is noticed only on a later one.
            is_line = text[start] == "{" and _next_row(text, start) <= error.pos
            at, fault = line if is_line else error.lineno, f"this is not valid JSON ({error.msg})"
        except RecursionError:
            fault = f"nested more than {_MAX_NESTING} deep"
        except ValueError as error:
            fault = str(error)
        if fault and text[start] == "[" and end == 0:
            raise InputError(f"{name}, line {at}: {fault}.")
        if fault:
            end = _next_row(text, start)
            value = text[start:end].strip()
        yield JsonRow(f"{name}, line {at}", value, fault, next(iter(not_finite), None))


def _next_row(text: str, start: int) -> int:
    found = _NEXT_ROW.search(text, start)
    return found.end() if found else len(text)


def decode_json(text: str) -> Any:
    """JSON that a field holds as text. Raises `ValueError` if it is not JSON."""
    try:
        return _storable(json.loads(text, strict=False, parse_constant=_finite, parse_float=_finite), depth=0)
    except RecursionError:
        raise ValueError(f"nested more than {_MAX_NESTING} deep") from None


def _finite(digits: str) -> float:
    if not math.isfinite(number := float(digits)):
        raise ValueError(f"{digits[:40]} is " + ("too large a number" if digits[-1].isdigit() else "not a JSON value"))
    return number


def _storable(value: Any, depth: int) -> Any:
    """The value without half emoji, which a model's cut-off output may end in and SQLite refuses."""
    if depth > _MAX_NESTING:
        raise RecursionError
    if isinstance(value, str):
        return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if isinstance(value, list):
        return [_storable(item, depth + 1) for item in value]
    if isinstance(value, dict):
        return {_storable(key, depth): _storable(item, depth + 1) for key, item in value.items()}
    return value
