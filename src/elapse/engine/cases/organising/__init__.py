"""Changing who is who, and erasing people."""
