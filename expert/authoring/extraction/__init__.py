"""Rule extraction: a trained network, read back as a short list of if-then rules.

`surrogate` has the network label cases. `sequential_covering` learns rules from them, out of `selectors`, and `writing`
makes a knowledge base of the rules.
"""

from .surrogate import Extraction, extract

__all__ = ["Extraction", "extract"]
