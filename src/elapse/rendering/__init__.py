"""The 3D face: pose, head geometry, texturing and views. Arrays in, arrays out."""
