"""One estimate of the signal's dimension, with a range that is meant to hold the truth."""

# The large scales, and the spectrum, take at most so many points; fewer if they are wide.
MOST_POINTS, MOST_IF_WIDE, WIDE = 20_000, 2500, 1500
