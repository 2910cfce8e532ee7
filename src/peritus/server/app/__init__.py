"""The local pages that analyse a file and plan a study."""
