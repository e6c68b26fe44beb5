"""The plan's own agents: what their contracts allow, who takes which task, and when they finish."""
