"""Paths, archives, workbooks and bytes → text."""
