"""Collected estimates in, tables out. Each module with a `table` function writes the file of its name."""
