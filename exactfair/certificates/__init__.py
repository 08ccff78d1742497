"""Evidence that can be stored, and rechecked without a solver."""
