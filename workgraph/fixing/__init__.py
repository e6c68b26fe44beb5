"""Choosing fixes, and working out what each would cost."""
