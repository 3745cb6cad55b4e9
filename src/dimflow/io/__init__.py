"""Users' tables and arrays, and the workflow's own records."""
