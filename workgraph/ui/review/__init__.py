"""Sharing a plan by link, reviewing it as a team, and the login that guards both."""

from workgraph.ui.review.threads import show_discuss_button

__all__ = ["show_discuss_button"]
