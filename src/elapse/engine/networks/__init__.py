"""The four networks, each defined once for training and for use."""
