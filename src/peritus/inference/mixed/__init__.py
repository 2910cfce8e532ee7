"""Mixed models with crossed examiners and items, for ordinal and Gaussian responses, by Laplace's method.

A trial's linear predictor is η = Xβ + Σ ZΛv. Each level of a set, such as an examiner, has a vector v of
standard normal effects, so the set's covariance is G = ΛΛ′. Λ is lower triangular and otherwise free, which
makes a variance of 0 an ordinary point.
"""
