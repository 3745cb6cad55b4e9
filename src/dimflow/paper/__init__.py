"""The paper's claims and its Table 1, judged from a study's tables."""
