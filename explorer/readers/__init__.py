"""A file or a Python object becomes a graph, with a report of what was read."""
