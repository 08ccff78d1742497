"""The search for the best fair mechanism and for a bound that meets it. Nothing here is trusted."""
