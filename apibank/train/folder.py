"""The output folder: the record of what was trained, the checkpoints, and in the end the model."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from apibank.core.errors import InputError
from apibank.store.outputs import write_output


@dataclass(frozen=True)
class Folder:
    path: Path

    @property
    def checkpoints(self) -> Path:
        return self.path / "checkpoints"

    @property
    def _record(self) -> Path:
        return self.path / "training.json"

    def earlier_record(self, record: dict[str, Any]) -> dict[str, Any] | None:
        """Of this same training, if it has got anywhere. Anything else in the folder is refused, not overwritten."""
        if not self._record.exists():
            if self.path.exists() and (not self.path.is_dir() or any(self.path.iterdir())):
                raise InputError(f"{self.path} is in use for something else. Give --output a new folder.")
            return None
        earlier = _read(self._record)
        if earlier is None or not earlier.keys() >= record.keys():
            raise InputError(f"{self._record} is not the record of a training. Give --output a new folder.")
        if not earlier.get("result") and self.last_checkpoint() is None:
            return None  # A first try that ran out of memory need not use up the folder.
        if differences := _differences(earlier, record):
            raise InputError(f"{self.path} holds another training: {'; '.join(differences)}. Give it a new folder.")
        return earlier

    def save_record(self, record: dict[str, Any]) -> None:
        write_output(self._record, json.dumps(record, indent=2) + "\n", None)

    def last_checkpoint(self) -> Path | None:
        """The trainer writes its state last, so a checkpoint without one was cut off."""
        states = {path.parent: _read(path) for path in self.checkpoints.glob("checkpoint-*/trainer_state.json")}
        steps = {path: state["global_step"] for path, state in states.items() if state}
        return max(steps, key=steps.__getitem__, default=None)


def _read(path: Path) -> dict[str, Any] | None:
    try:
        value = json.loads(path.read_bytes())
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


def _differences(earlier: dict[str, Any], record: dict[str, Any]) -> list[str]:
    was, now = ({"model": each["model"], **each["settings"]} for each in (earlier, record))
    found = [f"{key.replace('_', ' ')} was {was.get(key)}, not {now[key]}" for key in now if was.get(key) != now[key]]
    if earlier["data"]["digest"] != record["data"]["digest"]:
        found.append("its examples were different")
    return found
