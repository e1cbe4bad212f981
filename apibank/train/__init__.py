"""Fine-tuning a causal model on stored dialogues. Only `encoding`, `models` and `fitting` need the `train` extra."""
