"""Points in, exact neighbours out."""
