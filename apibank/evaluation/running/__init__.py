"""Running a model on a dataset's cases."""
