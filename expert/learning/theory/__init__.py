"""Rough rules as a network's starting weights, after Towell and Shavlik's KBANN (1994)."""
