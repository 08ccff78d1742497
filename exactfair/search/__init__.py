"""Untrusted search: all floats live here, and nothing here decides a verdict."""
