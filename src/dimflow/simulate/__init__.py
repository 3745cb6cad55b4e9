"""Data of known dimension."""
