"""The parts of the Runs and Overview pages."""
