"""workgraph's own format, in JSON or YAML."""
