"""Making a test on the page. What is entered goes straight into the files that `serve` reads."""
