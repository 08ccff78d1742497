"""The search for a proof or a counterexample of one linear statement."""
