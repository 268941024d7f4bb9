"""The summarizers: a package for each family, listed in `registry`."""
