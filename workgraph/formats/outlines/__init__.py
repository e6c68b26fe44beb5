"""Plans that are a Markdown outline of numbered tasks with labelled fields: one reader, and a dialect for each tool."""
