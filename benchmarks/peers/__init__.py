"""Other people's models. They serve the benchmarks only."""
