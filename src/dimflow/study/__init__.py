"""A config, its datasets and their items, each job's settings, and the collecting of results."""
