"""One module or package for each command: a study in, a result out."""
