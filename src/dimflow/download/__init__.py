"""Published datasets and model weights, fetched into a folder that studies share."""
