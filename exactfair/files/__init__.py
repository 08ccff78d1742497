"""Tables and mechanisms, in and out of files."""
