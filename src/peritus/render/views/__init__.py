"""One module for each analysis, saying which figures and tables show its result."""
