"""The Qt window. Modules here import torch-backed engine code only inside work that runs off the GUI thread."""
