"""Reading photos, and writing synthetic pictures so that they cannot pass for photos."""
