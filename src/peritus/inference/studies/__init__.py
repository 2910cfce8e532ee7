"""One rate over several studies: kᵢ ~ Binomial(nᵢ, pᵢ), with logit pᵢ ~ Normal(μ, τ²).

`likelihood` integrates over each study's own rate, and `rates` over μ and τ. Counts may be fractional.
"""
