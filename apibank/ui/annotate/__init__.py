"""The parts of the Write, Verify and Batches pages."""
