"""How a model is tuned: the settings, and the papers' values for them."""

from typing import Annotated, Any, Literal

from pydantic import Field

from apibank.core.errors import InputError, unknown
from apibank.core.records import Record
from apibank.formats.files import reading

_Count = Annotated[int, Field(ge=1)]


class Settings(Record):
    """The defaults are ours, for what neither paper states."""

    method: Literal["full", "lora", "qlora"]
    epochs: Annotated[float, Field(gt=0, allow_inf_nan=False)]
    batch_size: _Count
    """Examples in one optimiser step, over all devices together."""
    learning_rate: Annotated[float, Field(gt=0, allow_inf_nan=False)]
    device_batch_size: _Count = 1
    max_steps: _Count | None = None
    """If given, it takes the place of `epochs`."""
    schedule: Literal["linear", "cosine", "constant"] = "linear"
    warmup: Annotated[float, Field(ge=0, lt=1)] = 0.03
    lora_rank: _Count = 16
    max_length: _Count = 2048
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0

    def accumulation(self, processes: int) -> int:
        """How many passes make one step, so that a step is the same on any number of devices."""
        passes, rest = divmod(self.batch_size, self.device_batch_size * processes)
        if rest:
            raise InputError(
                f"--batch-size {self.batch_size} must be a multiple of --device-batch-size "
                f"({self.device_batch_size}) times the number of processes ({processes})."
            )
        return passes


RECIPES: dict[str, dict[str, Any]] = {
    "lynx": {"method": "full", "epochs": 3, "batch_size": 256, "learning_rate": 2e-5},
    "api-blend": {"method": "qlora", "epochs": 2, "batch_size": 8, "device_batch_size": 1, "learning_rate": 5e-5},
}


def settings_from(recipe: str, **overrides: Any) -> Settings:
    """An override of None leaves the recipe's value."""
    if recipe not in RECIPES:
        raise unknown("recipe", recipe, RECIPES)
    with reading("The options"):
        return Settings(**RECIPES[recipe] | {name: value for name, value in overrides.items() if value is not None})
