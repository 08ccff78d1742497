"""An exact verifier for information-theoretic fairness."""
