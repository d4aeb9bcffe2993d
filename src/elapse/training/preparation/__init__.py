"""Everything that needs the teachers, OpenCV or Open3D, done once into a cache."""
