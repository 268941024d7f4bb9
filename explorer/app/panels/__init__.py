"""Each panel has a `layout()` and a `register(app)` for its callbacks."""
