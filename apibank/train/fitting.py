"""The training itself, by TRL, in one process or in each of those that `accelerate launch` starts."""

import platform
import shutil
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from typing import Any

import datasets
import torch
import transformers
from trl import SFTConfig, SFTTrainer

from apibank.core.phrases import plural
from apibank.train.encoding import encode
from apibank.train.examples import Blend
from apibank.train.folder import Folder
from apibank.train.models import (
    adapter_for,
    cached_revision,
    can_quantise,
    has_bfloat16,
    load_config,
    load_model,
    load_tokenizer,
    save_merged,
)
from apibank.train.recipes import Settings

_PACKAGES = ("apibank-workbench", "torch", "transformers", "trl", "peft", "accelerate")


def fit(
    blend: Blend,
    settings: Settings,
    folder: Folder,
    record: dict[str, Any],
    *,
    save_every: int,
    tell: Callable[[str], None],
) -> dict[str, Any]:
    """Trains, or goes on from the last checkpoint. Returns `record` with the settings as used, and the result."""
    datasets.disable_progress_bars()
    transformers.logging.disable_progress_bar()
    if settings.method == "qlora" and not can_quantise():
        tell("QLoRA needs a CUDA GPU and bitsandbytes. This is plain LoRA: the same adapters on unquantised weights.")
        settings = settings.replace(method="lora")
    arguments = _arguments(settings, folder, save_every)
    arguments.gradient_accumulation_steps = settings.accumulation(arguments.world_size)
    record = record | {"settings": settings.model_dump() | {"processes": arguments.world_size}}
    earlier = folder.earlier_record(record)
    if earlier and earlier.get("result"):
        tell("This training has already finished.")
        return earlier

    model = record["model"]
    tokenizer, config = load_tokenizer(model), load_config(model)
    limit = min(settings.max_length, getattr(config, "max_position_embeddings", settings.max_length))
    tell(f"Tokenising {plural(len(blend.examples), 'example')}.")
    encoded = encode(blend.examples, tokenizer, limit)
    too_long = Counter(example.dataset for example in encoded.too_long)
    for dataset, count in too_long.items():
        tell(f"{dataset}: left out, longer than {limit:,} tokens: {plural(count, 'example')}.")
    record |= {
        "data": record["data"]
        | {"too_long": too_long, "tokens": encoded.tokens, "answer_tokens": encoded.answer_tokens},
        "model_revision": cached_revision(model),
        "versions": {"python": platform.python_version()} | {name: version(name) for name in _PACKAGES},
        "device": torch.cuda.get_device_name() if torch.cuda.is_available() else arguments.device.type,
    }
    trainer = SFTTrainer(
        load_model(model, settings.method, arguments.device),
        arguments,
        train_dataset=encoded.rows,
        processing_class=tokenizer,
        peft_config=adapter_for(settings),
        callbacks=[_Reporter(tell), _StepLimit()],
    )
    trainer.remove_callback(transformers.PrinterCallback)  # It writes to stdout.
    checkpoint = folder.last_checkpoint()
    trainer.accelerator.wait_for_everyone()  # All have looked at the folder before one writes to it.
    if arguments.should_save:
        folder.save_record(record)
    if checkpoint:
        tell(f"Resuming from {checkpoint.name}.")
    with suppress(_NoStepLeftError):
        trainer.train(resume_from_checkpoint=checkpoint and str(checkpoint))

    losses = [entry["loss"] for entry in trainer.state.log_history if "loss" in entry]
    record["result"] = {"steps": trainer.state.global_step, "examples": len(encoded.rows), "losses": losses}
    _save(trainer, model, settings, folder, record)
    return record


def _arguments(settings: Settings, folder: Folder, save_every: int) -> Any:
    on_gpu = torch.accelerator.is_available()
    return SFTConfig(
        output_dir=str(folder.checkpoints),
        num_train_epochs=settings.epochs,
        max_steps=settings.max_steps or -1,
        per_device_train_batch_size=settings.device_batch_size,
        learning_rate=settings.learning_rate,
        lr_scheduler_type="constant_with_warmup" if settings.schedule == "constant" else settings.schedule,
        warmup_steps=settings.warmup,  # Below 1, it is a share of all steps.
        seed=settings.seed,
        max_length=None,
        dataset_kwargs={"skip_prepare_dataset": True},
        use_cpu=not on_gpu,
        bf16=has_bfloat16(),
        activation_checkpointing=on_gpu,  # A GPU lacks memory, and a CPU time.
        ddp_find_unused_parameters=False,
        save_steps=save_every,
        save_total_limit=2,
        logging_steps=1,
        disable_tqdm=True,
        report_to="none",
    )


def _save(trainer: Any, model: str, settings: Settings, folder: Folder, record: dict[str, Any]) -> None:
    """The record's result comes last, so a kill before it leaves a training to resume."""
    adapter = folder.checkpoints / "adapter"
    trainer.save_model(str(folder.path if settings.method == "full" else adapter))
    trainer.accelerator.wait_for_everyone()
    if trainer.args.should_save:
        if settings.method != "full":
            save_merged(model, adapter, folder.path)
            trainer.processing_class.save_pretrained(folder.path)
        folder.save_record(record)
        shutil.rmtree(folder.checkpoints)
    trainer.accelerator.end_training()


class _NoStepLeftError(Exception):
    """The checkpoint that was loaded is the last step's."""


class _StepLimit(transformers.TrainerCallback):  # type: ignore[misc]
    """The trainer looks at its limit only after a step, so from the last checkpoint it would take one too many."""

    def on_step_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if state.global_step >= state.max_steps:
            raise _NoStepLeftError


class _Reporter(transformers.TrainerCallback):  # type: ignore[misc]
    def __init__(self, tell: Callable[[str], None]) -> None:
        self._tell = tell

    def on_log(self, args: Any, state: Any, control: Any, logs: dict[str, float], **_: Any) -> None:
        if "loss" in logs:
            self._tell(f"Step {state.global_step:,} of {state.max_steps:,}: loss {logs['loss']:.3f}")
