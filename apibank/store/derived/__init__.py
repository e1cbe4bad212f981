"""What is worked out from the stored work, and worked out again when it is stale."""
