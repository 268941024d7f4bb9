"""Logs of many files, or too large for memory: read a batch at a time, and counted if need be."""
