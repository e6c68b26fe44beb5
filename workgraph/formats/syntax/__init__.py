"""JSON, YAML and Markdown as such, whatever plan they hold."""
