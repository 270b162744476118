"""Each clause of a concept's rules as a box: for each concept that it tests alone, the answers that pass.

A box holds every case in which its clause holds, and perhaps more. So an empty box is a proof, with no case run.
"""

from functools import cached_property

import numpy as np

from ...inference.rules.compiler import Compiler
from ...inference.rules.rulebook import Rulebook
from ...knowledge.concepts import Array, Several
from ...knowledge.expressions import AtLeast, Condition, Has, Is, IsUnknown, Not, concepts_in, threshold, walk
from .domains import Domains


class Boxes:
    def __init__(self, book: Rulebook, domains: Domains) -> None:
        self.book = book
        self.sides: dict[str, Array] = {}  # by concept: (clauses, cells of its domain), whether each passes
        self._other_tests: list[set[Condition]] = [set() for _ in book.clauses]  # those that no side can hold

        clauses_with: dict[Condition, list[int]] = {}
        for place, clause in enumerate(book.clauses):
            for test in clause.tests:
                clauses_with.setdefault(test, []).append(place)
        for test, clauses in clauses_with.items():
            name = _side_of(test, domains)
            if name is None:
                for place in clauses:
                    self._other_tests[place].add(test)
                continue
            passes, _ = Compiler(domains.model.concepts).test(test)({name: domains[name]}, False)
            if name not in self.sides:
                self.sides[name] = np.ones((book.size, len(passes)), bool)
            self.sides[name][clauses] &= passes

    def is_empty(self, clause: int) -> bool:
        return not all(side[clause].any() for side in self.sides.values())

    def subsuming(self, clause: int) -> list[int]:
        """The earlier clauses that hold wherever this one does."""
        earlier = np.flatnonzero(self._inside[clause, :clause]).tolist()
        return [place for place in earlier if self._other_tests[place] <= self._other_tests[clause]]

    def conflicts(self) -> Array:
        """(pairs, 2): the clauses whose boxes meet and whose conclusions differ, the earlier one first."""
        numbering: dict[object, int] = {}
        conclusions = ((each.conclusion.value, each.conclusion.amount) for each in self.book.clauses)
        says = np.array([numbering.setdefault(each, len(numbering)) for each in conclusions])
        conflicting = says[:, None] != says
        for side in self.sides.values():
            conflicting &= _intersect(side, side)
        return np.argwhere(np.triu(conflicting))

    @cached_property
    def _inside(self) -> Array:
        """(clauses, clauses): whether the first's box lies inside the second's."""
        inside = np.ones((self.book.size, self.book.size), bool)
        for side in self.sides.values():
            inside &= ~_intersect(side, ~side)
        return inside


def _side_of(test: Condition, domains: Domains) -> str | None:
    """The one concept that a test reads, if its domain shows all that the test can do."""
    concepts = domains.model.concepts
    if isinstance(test, Has) and domains.is_exact(concepts[test.concept]):
        return test.concept
    names = concepts_in(test)
    leaves = (node for node in walk(test) if isinstance(node, Condition) and not isinstance(node, Not | AtLeast))
    is_plain = all(isinstance(leaf, Is | IsUnknown) or threshold(leaf) for leaf in leaves)
    return names[0] if len(names) == 1 and is_plain and not isinstance(concepts[names[0]], Several) else None


def _intersect(these: Array, those: Array) -> Array:
    """Whether each row of these shares a member with each row of those. Floats, since their product is the fast one."""
    return these.astype(np.float32) @ those.astype(np.float32).T > 0
