"""How much running a plan in parallel can buy."""
