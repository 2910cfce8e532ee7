"""What teams of a study's examiners would have concluded, summed exactly over each item's answers."""
