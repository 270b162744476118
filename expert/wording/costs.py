"""What questions cost, in sentences. Each is empty where there is nothing to say."""

from ..knowledge.model import Model
from ..knowledge.procedures import Procedure
from ..knowledge.words import listed, numeral

OTHERS_NAMED = 6


def procedure_needed(model: Model, question: str, unpaid: Procedure | None) -> str:
    if unpaid is None:
        return ""
    needs = f"This needs a procedure: {unpaid.name.replace('_', ' ')}, which costs {numeral(unpaid.cost)}."
    others = [model.concepts[name].wording for name in unpaid.gives if name != question]
    return f"{needs} It also gives {listed(others, most=OTHERS_NAMED)}." if others else needs


def spent(model: Model, cost: float) -> str:
    """Where the author has given no costs, this would only count the answers."""
    return f"Cost so far: {numeral(cost)}." if model.has_costs else ""
