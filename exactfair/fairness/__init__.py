"""Bounds, mechanisms, the optimum and audits."""
