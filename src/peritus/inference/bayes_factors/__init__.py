"""Default Bayes factors for linear mixed models (Rouder, Morey, Speckman and Province 2012).

It needs NumPy alone: importing SciPy would take longer than the whole of a usual analysis.
"""
