"""Scoring faces against each other, with calibrated error rates."""
