"""The multi-pose paper's representations: rendered views, their branches, and fusing their scores."""
