"""Disclosure control: the counts that a trained file keeps are rounded and pooled, so that none shows one case."""
