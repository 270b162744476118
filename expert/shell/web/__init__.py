"""The HTTP service and its consultation page."""
