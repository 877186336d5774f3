"""Decision trees: one grower, and a short configuration of it for each method."""
