"""Finding faces in a photo and describing them."""
