"""Simulations that need no dataset. Each is a public function that returns tables."""
