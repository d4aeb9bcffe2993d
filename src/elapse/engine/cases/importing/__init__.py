"""Getting photos, and what is known about them, into a case."""
