"""Exact values: log-sums, what arithmetic makes of them, their signs and their enclosures."""
