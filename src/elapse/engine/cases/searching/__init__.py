"""Searching a gallery, and deciding on the candidates."""
