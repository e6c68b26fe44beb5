"""Review a task graph before you hand it to several AI agents."""
