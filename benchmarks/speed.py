"""Times every feature: python benchmarks/speed.py [PART...]. Run it on an idle machine."""

import deciding
import fusion
import interfaces
import journal
import learning
import scale
from common import run_parts

PARTS = [
    *(deciding.one_case, deciding.bulk, deciding.rules, learning.adam, learning.sweep, scale.scale, fusion.fusing),
    *(
        interfaces.consulting,
        interfaces.start,
        interfaces.files,
        interfaces.http,
        journal.journal,
        interfaces.commands,
        interfaces.scaling,
    ),
]

if __name__ == "__main__":
    run_parts({part.__name__: part for part in PARTS})
