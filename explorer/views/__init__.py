"""Summaries as pictures, figures, sentences and files. Pure functions: no callbacks."""
