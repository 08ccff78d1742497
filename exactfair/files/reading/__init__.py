"""From the bytes of a file to counted cells: formats, headers, numerals and labels."""
