"""Results as figures, pages, terminal text and tables. Nothing here calculates a statistic."""
