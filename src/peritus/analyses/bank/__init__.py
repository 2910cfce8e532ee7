"""The bank of items, which `track` lists and `assemble` chooses from."""
