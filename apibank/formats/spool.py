"""A list that is kept in a temporary file, so that reading a large file takes little memory."""

import pickle
import threading
import weakref
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import suppress
from itertools import chain
from tempfile import SpooledTemporaryFile, gettempdir
from typing import IO, Any, Generic, TypeVar, cast

from apibank.core.errors import InputError

_Item = TypeVar("_Item")
_IN_MEMORY = 4 * 1024**2
_BATCH_ITEMS, _BATCH_BYTES = 128, 512 * 1024


class NoRoomError(InputError):
    """No fault of the row that was being read."""

    def __init__(self, cause: OSError) -> None:
        super().__init__(
            f"A temporary file in {gettempdir()} cannot be written: {cause.strerror}. Nothing was changed."
        )


class _Later:
    def __init__(self, make: Callable[[Any], Any], plain: Any) -> None:
        self._recipe = make, (plain,)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._recipe


def made_later(make: Callable[[Any], _Item], plain: Any) -> _Item:
    """Only for putting in a spool, from which it comes back as `make(plain)`. That must not fail.

    Plain values are written and read in a third of the time that the records made of them take.
    """
    return cast(_Item, _Later(make, plain))


class Spool(Generic[_Item]):
    """Any number of threads may go through it, any number of times. Each gets copies of the items."""

    def __init__(self, items: Iterable[_Item] = ()) -> None:
        self._file = SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        # Where each batch starts: in the file, and among the items.
        self._bounds, self._firsts = array("q", [0]), array("q", [0])
        self._looked_up: tuple[int, list[_Item]] = (-1, [])
        self._lock = threading.Lock()
        weakref.finalize(self, _discard, self._file)
        self.extend(items)

    def append(self, item: _Item) -> None:
        self.add_batch([item])

    def extend(self, items: Iterable[_Item]) -> None:
        for item in items:
            self.append(item)

    def add_batch(self, items: list[_Item]) -> None:
        """They are written and read as one, which is far quicker. So they must be few, and small together."""
        data = pickle.dumps(items, pickle.HIGHEST_PROTOCOL)
        with self._lock:
            try:
                self._file.seek(self._bounds[-1])
                self._file.write(data)
                self._file.flush()
            except OSError as error:
                raise NoRoomError(error) from None
            self._bounds.append(self._bounds[-1] + len(data))
            self._firsts.append(self._firsts[-1] + len(items))

    def __len__(self) -> int:
        return self._firsts[-1]

    def __getitem__(self, index: int) -> _Item:
        """Keeps its batch at hand, so the item may be one that was given before."""
        index = range(len(self))[index]
        wanted, (held, items) = bisect_right(self._firsts, index) - 1, self._looked_up
        if held != wanted:
            self._looked_up = wanted, (items := self._batch(wanted))
        return items[index - self._firsts[wanted]]

    def __iter__(self) -> Iterator[_Item]:
        return chain.from_iterable(map(self._batch, range(len(self._firsts) - 1)))

    def batches(self) -> Iterator[list[_Item]]:
        """As many at a time as take little memory, however they were added."""
        items, size = list[_Item](), 0
        for number in range(len(self._firsts) - 1):
            items += self._batch(number)
            size += self._bounds[number + 1] - self._bounds[number]
            if is_full(items, size):
                yield items
                items, size = [], 0
        if items:
            yield items

    def _batch(self, number: int) -> list[_Item]:
        with self._lock:
            self._file.seek(self._bounds[number])
            data = self._file.read(self._bounds[number + 1] - self._bounds[number])
        items: list[_Item] = pickle.loads(data)  # Only `add_batch` writes to this file, which has no name.
        return items


def is_full(batch: Sized, size: int) -> bool:
    """`size` is about how many bytes its items take in a file."""
    return len(batch) >= _BATCH_ITEMS or size >= _BATCH_BYTES


def _discard(file: IO[bytes]) -> None:
    with suppress(OSError):  # Closing tries again to write what a full disk has refused.
        file.close()
