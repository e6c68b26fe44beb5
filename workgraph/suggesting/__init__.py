"""Values for the fields that a plan lacks, and a prompt that asks the planning agent for them."""
