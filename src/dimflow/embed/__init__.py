"""Images in, a network's representation of them out."""
