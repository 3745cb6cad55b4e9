"""Tables in, figures out. Each module with a `draw` function makes one kind of figure."""
