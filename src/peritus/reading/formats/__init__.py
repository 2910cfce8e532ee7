"""Bytes to a sheet of text cells. Nothing here knows what a cell means."""
