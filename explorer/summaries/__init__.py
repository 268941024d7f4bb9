"""The result shapes, with their scores and queries."""
