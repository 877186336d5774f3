"""Cross-validating learners, alone or side by side."""
