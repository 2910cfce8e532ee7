"""`peritus app FOLDER`: a laboratory's tests, rounds, files and reports, kept as plain files."""
