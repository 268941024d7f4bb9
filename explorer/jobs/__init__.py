"""The store on disk, and the worker processes that fill it."""
