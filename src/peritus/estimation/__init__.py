"""The maths of frequency and probability estimates, as plain array functions."""
