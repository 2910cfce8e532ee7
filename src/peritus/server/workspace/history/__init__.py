"""A laboratory's history: its closed tests and its old spreadsheets, as one folder of rounds."""
