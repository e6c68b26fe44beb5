"""Changing a plan's text, and saving it."""
