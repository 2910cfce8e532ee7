"""What the organiser sees and does. A workspace shows the same parts on a test's page."""
