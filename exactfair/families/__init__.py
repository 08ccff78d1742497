"""Tables whose probabilities depend on parameters, and decisions on their whole regions."""
