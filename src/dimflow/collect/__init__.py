"""Gather every job's output into a few study-wide files, and read those back."""
