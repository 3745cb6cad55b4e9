"""Files in, a matrix of points and a few facts about it out."""
