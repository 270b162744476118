"""Concepts, expressions, rules, networks and weights: immutable data, with no input or output."""
