"""Worked examples and reports: one model of a document, written as LaTeX, Markdown or HTML."""
