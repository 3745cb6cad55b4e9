"""From a config to the jobs that it needs. This runs on every start of the workflow, so it imports no NumPy."""
