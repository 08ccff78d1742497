"""The rules that make a theorem, and the checks that make a certificate count."""
