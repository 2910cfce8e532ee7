"""A file or data frame to a study: `formats` gives text, `tables` shapes it, and `meaning` interprets it."""
