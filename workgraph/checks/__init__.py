"""What is known of each task, the five answers, what can start, and the verdict."""
