"""Prove or refute one relation, for all distributions or on one table or family."""
