"""An expectation and an answer in, a verdict out; and the checks on a dialogue. Nothing here knows the database."""
