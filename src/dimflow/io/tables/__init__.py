"""The one reader of tables, and their writer. Planning uses both, so nothing here imports NumPy."""
