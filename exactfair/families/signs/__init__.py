"""The sign of a function of parameters on a cell, from exact algebra and Arb enclosures."""
