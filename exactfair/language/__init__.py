"""The grammar and syntax tree of expressions, statements and proof files."""
