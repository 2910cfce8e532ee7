"""A blind test in the browser: its study file, its pages, its database and its export."""
