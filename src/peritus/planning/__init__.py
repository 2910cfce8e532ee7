"""Simulated studies, power and trial lists."""
