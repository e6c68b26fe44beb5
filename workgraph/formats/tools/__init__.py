"""Other tools' plans, with a module or a package for each."""
