"""Changing a plan: edits, fixes and their prices, comparing two versions, and saving."""
