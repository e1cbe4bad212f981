"""What the Failures page shows and does: lists of cases, causes, suspects and exports."""
