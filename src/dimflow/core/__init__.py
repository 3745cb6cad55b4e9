"""Arrays, errors, seeds and threads. It imports nothing else of dimflow."""
