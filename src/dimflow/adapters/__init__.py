"""dimflow in other libraries' terms."""
