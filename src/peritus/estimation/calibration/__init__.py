"""The hierarchical calibration model of Martire, Growns and Navarro (2018), and its sampler."""
