"""`pool` on estimates: one estimate for each item."""
