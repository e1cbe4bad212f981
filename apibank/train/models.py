"""Loading a model for this machine, and saving it ready to serve."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import try_to_load_from_cache
from peft import LoraConfig, PeftModel
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer, BitsAndBytesConfig

from apibank.core.errors import InputError
from apibank.train.recipes import Settings

_PLAIN_TEMPLATE = (
    "{{ bos_token or '' }}{% for message in messages %}### {{ message.role | capitalize }}:\n{{ message.content }}"
    "{{ eos_token if message.role == 'assistant' else '' }}{{ '\\n\\n' }}{% endfor %}"
    "{% if add_generation_prompt %}### Assistant:\n{% endif %}"
)


def can_quantise() -> bool:
    return bool(torch.cuda.is_available() and find_spec("bitsandbytes"))


def has_bfloat16() -> bool:
    return bool(torch.cuda.is_available() and torch.cuda.is_bf16_supported(including_emulation=False))


def load_tokenizer(model: str) -> Any:
    """A base model such as LLaMA has no chat template. It gets a plain one, which is saved and so served with it."""
    with _loading(model):
        tokenizer = AutoTokenizer.from_pretrained(model, trust_remote_code=False)
    tokenizer.chat_template = tokenizer.chat_template or _PLAIN_TEMPLATE
    return tokenizer


def load_config(model: str) -> Any:
    with _loading(model):
        return AutoConfig.from_pretrained(model, trust_remote_code=False)


def cached_revision(model: str) -> str | None:
    """The commit of a model from the Hub, once it has been loaded."""
    config = None if Path(model).exists() else try_to_load_from_cache(model, "config.json")
    return Path(config).parent.name if isinstance(config, str) else None


def load_model(model: str, method: str, device: Any = None) -> Any:
    # Full tuning keeps 32-bit weights, since a small step is lost in 16.
    dtype = torch.bfloat16 if has_bfloat16() and method != "full" else torch.float32
    options: dict[str, Any] = {}
    if method == "qlora":
        four_bits = BitsAndBytesConfig(
            load_in_4bit=True, bnb_4bit_quant_type="nf4", bnb_4bit_use_double_quant=True, bnb_4bit_compute_dtype=dtype
        )
        options = {"quantization_config": four_bits, "device_map": {"": device}}
    with _loading(model):
        return AutoModelForCausalLM.from_pretrained(model, dtype=dtype, trust_remote_code=False, **options)


def adapter_for(settings: Settings) -> Any:
    if settings.method == "full":
        return None
    rank = settings.lora_rank
    return LoraConfig(r=rank, lora_alpha=2 * rank, target_modules="all-linear", task_type="CAUSAL_LM")


def save_merged(model: str, adapter: Path, output: Path) -> None:
    """Into the base as it was published, since four-bit weights would round the adapter away."""
    merged = PeftModel.from_pretrained(load_model(model, "lora"), adapter, torch_device="cpu").merge_and_unload()
    merged.save_pretrained(output)


@contextmanager
def _loading(model: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"The model {model} cannot be loaded: {cause}") from None
