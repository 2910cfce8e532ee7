"""One likelihood ratio for each item, from many examiners' conclusions and the items of known truth."""
