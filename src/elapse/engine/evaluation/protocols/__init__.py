"""Readers for labelled folders and for the benchmarks that the two papers report."""
