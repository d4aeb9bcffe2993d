"""Reading prepared shards and turning them into augmented batches."""
