"""Finishes that no schedule can beat. A schedule that meets one is proven optimal."""
