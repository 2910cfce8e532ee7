"""The parts of a Markov chain sampler that any model can use."""
