"""A page for each examiner, which shows them against their group and gives away nobody else."""
