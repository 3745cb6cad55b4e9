"""Convex hulls and the paper's theorems."""
