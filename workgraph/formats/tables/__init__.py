"""Plans as tables: CSV, workbooks and Markdown."""
