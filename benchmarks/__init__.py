"""Timings and scores. Run each module with `python -m benchmarks.NAME`, on a quiet machine."""
