"""A table to a study: the role of each column, the truths and the scale."""
