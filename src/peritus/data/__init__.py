"""A file to a table, then a table to a validated study."""
