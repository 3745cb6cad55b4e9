"""Which rows of a matrix are used: the correction for time, screening, and a cohort's plan."""
