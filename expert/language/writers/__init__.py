"""A validated document, spelled as YAML or as the DSL."""

from ..quoting import quote
from .dsl_writer import to_dsl
from .yaml_writer import to_yaml

__all__ = ["quote", "to_dsl", "to_yaml"]
