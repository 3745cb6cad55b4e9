"""How a job's Python is started. No rule or stage knows of it."""
