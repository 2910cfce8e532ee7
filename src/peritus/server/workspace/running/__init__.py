"""Running a workspace's tests: trying, opening, watching and closing them."""
