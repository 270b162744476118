"""YAML and the DSL, to knowledge and back; the trained file; diagnostics."""
