"""The maths of same-source decisions, as plain array functions."""
