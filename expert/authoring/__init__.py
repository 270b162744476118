"""Drafting, checking, evaluating, tuning and comparing knowledge bases, and reading rules out of weights."""
