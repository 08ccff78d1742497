"""The search for a table that breaks a linear statement. Floats screen; the caller decides."""
