"""Typed results as sentences. The prompt, the command line, the service and the page all use these."""
