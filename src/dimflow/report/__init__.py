"""Tables and figures in, one self-contained page out."""
