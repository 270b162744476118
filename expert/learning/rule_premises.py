"""Which training cases a firm rule settles, and from which of a network's inputs."""

import numpy as np

from ..inference.distinct import places
from ..inference.plan import Key, chances_of
from ..inference.rules.rulings import Rulings
from ..inference.working_memory import WorkingMemory
from ..knowledge.concepts import Array, Several
from ..knowledge.networks import Network


def rule_premises(memory: WorkingMemory, network: Network, output: str, learned: set[Key]) -> Array | None:
    """(cases, inputs): the inputs from which a firm rule concludes this output, where one does.

    None where the network must learn every case: its chances are read, or its rules rest on what is `learned`.
    """
    model, book = memory.model, memory.engine.rulebooks.get(output)
    if not book or isinstance(book.concept, Several) or chances_of(output) in memory.engine.plan.tested:
        return None
    if any(clause.chances or not learned.isdisjoint(clause.reads) for clause in book.clauses):
        return None
    rulings = Rulings.of(book, memory.cells, memory.n, live=False)
    behind_inputs = [set(model.questions_for([name])) for name in network.inputs]
    seen_by_network = set().union(*behind_inputs)
    premises = np.zeros((len(rulings.each), len(behind_inputs)), bool)
    for row, ruling in zip(premises, rulings.each):
        for place in places(ruling.fired):
            questions = set(model.questions_for(book.clauses[place].reads))
            if questions <= seen_by_network:
                row[:] = [not questions.isdisjoint(each) for each in behind_inputs]
    settled = premises.any(1)
    return premises[rulings.which] if settled.any() and not settled.all() else None
