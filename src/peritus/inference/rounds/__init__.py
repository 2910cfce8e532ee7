"""People's records over rounds of tests. Each trial has a *loss* from 0 to 1, such as 1 for an error."""
