"""Every figure and table of Robson et al. (2024) and Martire et al. (2018), with their values beside ours."""
