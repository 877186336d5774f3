"""Association rules: what goes with what, in a table or in baskets."""
