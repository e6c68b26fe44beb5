"""Sharing a plan by link, reviewing it as a team, and the login that guards both."""
