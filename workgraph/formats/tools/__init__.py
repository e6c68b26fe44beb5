"""Other tools' plans. Each tool has one module with a `find`; the other modules are what they share."""
