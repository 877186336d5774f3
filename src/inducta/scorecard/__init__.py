"""The scorecard: a few short rules whose whole-number points add up to the answer."""
