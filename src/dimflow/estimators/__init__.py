"""Neighbours in, dimensions out. One estimator a file, listed in catalog.py."""
