"""Who does what when, for any number of agents."""
