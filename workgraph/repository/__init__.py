"""What a git repository shows about a plan. The repository is only ever read."""
