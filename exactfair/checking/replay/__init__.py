"""The replay of proof files: every `take` is built, and every step is measured."""
