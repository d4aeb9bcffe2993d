"""The parts of AIM that serve training only: its losses, its adversaries and the paper's networks."""
