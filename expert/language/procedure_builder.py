"""A document's procedures."""

from ..knowledge.errors import ExpertError
from ..knowledge.model import Model
from ..knowledge.procedures import Procedure
from .source import Document, Source


def build_procedures(entries: Document, model: Model, source: Source) -> dict[str, Procedure]:
    procedures = {}
    givers: dict[str, str] = {}  # by concept, the procedure that gives it
    for name, keys in entries.items():
        if not keys["gives"]:
            source.fault(("procedures", name, "gives"), f"`{name}` gives nothing", "list the questions that it answers")
        gives = []
        for place, spelling in enumerate(keys["gives"]):
            with source.at("procedures", name, "gives", place):
                concept = model.concept(spelling).name
                _check_given(concept, name, givers.get(concept), model)
                givers[concept] = name
                gives.append(concept)
        procedures[name] = Procedure(name, float(keys["cost"]), tuple(gives))
    return procedures


def _check_given(concept: str, procedure: str, earlier_giver: str | None, model: Model) -> None:
    if concept in model.concluded:
        raise ExpertError(
            f"`{concept}` is concluded, so no procedure can give it\n  help: list only concepts that are asked"
        )
    if earlier_giver == procedure:
        raise ExpertError(f"`{concept}` stands twice\n  help: remove one of them")
    if earlier_giver is not None:
        raise ExpertError(
            f"`{concept}` is given by both `{earlier_giver}` and `{procedure}`\n  help: keep it in one of them"
        )
