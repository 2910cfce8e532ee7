"""The commands that do more than return a result. The others are generated."""
