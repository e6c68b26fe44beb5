"""Spec Kit's tasks.md, and checklists that are read like it."""
