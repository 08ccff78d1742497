"""The constructions on a family: their probabilities are functions of the parameters."""
