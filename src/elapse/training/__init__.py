"""Data preparation, losses, presets and training loops."""
