"""Snapshot links and stored reviews. Import the module that you need: only `store` brings in SQLAlchemy."""
