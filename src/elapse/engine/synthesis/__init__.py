"""Aged and turned pictures of a face. None of them is evidence."""
