"""Sparse joint tables, parametric families and channels."""
