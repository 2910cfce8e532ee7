"""Rounds of testing: which column holds them, their order, and the workbooks in which they are kept."""
