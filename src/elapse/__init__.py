"""Elapse: cross-age, cross-pose face search for missing-person and cold cases."""
