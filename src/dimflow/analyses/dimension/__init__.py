"""One estimate of the signal's dimension, with a range that is meant to hold the truth."""
