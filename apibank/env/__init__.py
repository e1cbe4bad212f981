"""Tools, and the environments in which their calls run."""
