"""`pool` on comparisons: one likelihood ratio for each item."""
