"""Analysis → text, JSON, Markdown, DOT, Mermaid and HTML. Each keeps users' text from being taken for markup."""
