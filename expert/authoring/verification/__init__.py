"""Verification: what is wrong with a knowledge base that its language allows.

`checks` words the findings. The rules' anomalies are found in `anomalies`, from the cases that `trials` runs through
the `rule_base`, and from the `boxes` of the rules' conditions.
"""

from .checks import Finding, Verification, Verifier

__all__ = ["Finding", "Verification", "Verifier"]
