"""Uncertainty that both kinds of study use."""
