"""Rough sets (Pawlak 1982): contradictions, approximations, reducts and minimised tables."""
