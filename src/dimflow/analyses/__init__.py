"""Analyses of one set of points. Each is a public function, which the workflow calls with a stored Sample."""
