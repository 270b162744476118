"""Conditions, formulas and firm rules."""
