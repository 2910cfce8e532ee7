"""A sheet to a table with one row for each trial: its header, layout, key and filters."""
