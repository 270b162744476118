"""Fitted on held-out cases, so that stated chances hold: temperatures, credibilities and the risk of stopping."""
