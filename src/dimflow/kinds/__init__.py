"""One folder for each kind of input. docs/extending.md says what it holds."""
