"""The random variables that the lemmas promise, built exactly."""
