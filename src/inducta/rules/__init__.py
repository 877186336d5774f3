"""Rule induction by covering: CN2, AQ, LEM2 and version spaces, and the algebra beneath them."""
