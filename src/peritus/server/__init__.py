"""The browser: running a test, and analysing a file without code."""
