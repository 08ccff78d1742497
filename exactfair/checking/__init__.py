"""Running statements and proof files: in general, on a table, or on a family."""
