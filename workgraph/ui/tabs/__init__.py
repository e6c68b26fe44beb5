"""The page's tabs, each with a `show_tab`, and the parts that only they draw."""
