"""A document's concepts, less the expressions in them, which need every concept to be known first."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ..knowledge.concepts import Band, Concept, Number, Several, Value, Word
from ..knowledge.errors import ExpertError
from ..knowledge.words import as_number, listed, suggestion
from .source import KEY, LARGEST_NUMBER, NULLS, Document, Source, Where

# The keys that become fields as they are.
_COPIED = (
    "label",
    "question",
    "help",
    "unit",
    "whole",
    "better",
    "tolerance",
    "cost",
    "change",
    "required",
    "at_least",
)
_ONLY_FOR: dict[type[Concept], tuple[str, ...]] = {
    Number: ("type", "whole", "range", "unit", "tolerance", "formula"),
    Word: ("ordered", "output", "scale", "bands", "of", "watch"),
    Several: ("at_least",),
}
_SPOKEN = {Number: "a number", Word: "a concept of one value", Several: "a concept of several values"}
_ANSWER_FIELDS = {"otherwise": "otherwise", "blank": "blank_means"}  # the keys that hold an answer, and their fields


def build_concept(name: str, keys: Document, scales: Document, source: Source) -> Concept:
    where, concept_type = ("concepts", name), _type_of(name, keys)
    _check_keys(name, concept_type, keys, source)
    concept = concept_type(
        name,
        _values(keys, scales, source, where),
        also=tuple(keys.get("also", ())),
        scale=keys.get("scale", ""),
        ordered=bool(keys.get("ordered")) or "scale" in keys or "bands" in keys,
        single="output" in keys,
        range=tuple(keys["range"]) if "range" in keys else None,
        bands=_bands(keys.get("bands", {}), source, (*where, "bands")),
        **{key: keys[key] for key in _COPIED if key in keys},
    )
    for key, message in _contradictions(concept, keys):
        source.fault((*where, key), message)
    in_own_terms = _answers(concept, keys, source, where)
    if "mistakes" in keys and isinstance(concept, Word):
        in_own_terms["mistakes"] = _mistakes(concept, keys["mistakes"], source, (*where, "mistakes"))
    if "watch" in keys and isinstance(concept, Word):
        in_own_terms["watch"] = _watched(concept, keys["watch"], source, (*where, "watch"))
    return replace(concept, **in_own_terms) if in_own_terms else concept


def _type_of(name: str, keys: Document) -> type[Concept]:
    if keys.keys() & {"values", "scale", "bands"}:
        return Several if keys.get("several") else Word
    if keys.keys() & {"type", "formula"}:
        return Number
    raise ExpertError(f"`{name}` does not say what it holds\n  help: give it `values`, a `scale` or `type: number`")


def _check_keys(name: str, concept_type: type[Concept], keys: Document, source: Source) -> None:
    for other_type, its_keys in _ONLY_FOR.items():
        if other_type is concept_type:
            continue
        for key in its_keys:
            if keys.get(key, False) is not False:
                message = f"`{key}` is for {_SPOKEN[other_type]}, and `{name}` is {_SPOKEN[concept_type]}"
                source.fault(("concepts", name, key, KEY), message)
    if ("bands" in keys) != ("of" in keys) or ("bands" in keys and "scale" in keys):
        raise ExpertError(
            "`bands` and `of` go together, with no `scale`\n  help: `of: age`, `bands: {young: 18, old: }`"
        )


def _answers(concept: Concept, keys: Document, source: Source, where: Where) -> dict[str, Any]:
    """By field, the cell for each key that holds a known answer."""
    cells = {}
    for key, field in _ANSWER_FIELDS.items():
        if key in keys and not is_null(keys[key], concept):
            with source.at(*where, key):
                cell = concept.read(keys[key])
                if concept.known(cell):
                    cells[field] = cell
    return cells


def is_null(answer: Any, concept: Concept) -> bool:
    """Whether an answer in a source is YAML's word for nothing, and not one of the concept's values."""
    return answer in NULLS and not concept.vocabulary.find(answer)


def _value(name: str, details: Any) -> Value:
    """Its details are a label, a code, or keys."""
    if isinstance(details, str):
        return Value(name, label=details)
    if not isinstance(details, dict):
        return Value(name, code=details)
    also = tuple(details.get("also", ()))
    return Value(name, details.get("label", ""), also, details.get("advice", ""), details.get("code"))


def _values(keys: Document, scales: Document, source: Source, where: Where) -> tuple[Value, ...]:
    """A scale or bands fix which values there are, and the concept's own `values` may then reword them."""
    own = _own_values(keys.get("values", {}), source, (*where, "values"))
    if "scale" in keys and keys["scale"] not in scales:
        help = suggestion(keys["scale"], scales) or "add it under `scales`"
        source.fault((*where, "scale"), f"there is no scale `{keys['scale']}`", help)
    if keys.get("scale") in scales:
        values = {name: _value(name, details) for name, details in scales[keys["scale"]].items()}
    elif "bands" in keys:
        values = {name: Value(name) for name in keys["bands"]}
    else:
        return tuple(_value(name, details) for name, details in own.items())
    for name, details in own.items():
        if name in values:
            values[name] = _reworded(values[name], _value(name, details))
        else:
            source.fault((*where, "values", name, KEY), f"there is no value `{name}`", f"there are {listed(values)}")
    return tuple(values.values())


def _own_values(given: list[str] | Document, source: Source, where: Where) -> Document:
    """Each value's details, by its name."""
    if not isinstance(given, list):
        return given
    if len(set(given)) < len(given):
        place = next(place for place, name in enumerate(given) if name in given[:place])
        source.fault((*where, place), f"`{given[place]}` stands twice", "remove one of them")
    return dict.fromkeys(given, "")


def _reworded(shared: Value, own: Value) -> Value:
    return replace(
        shared, label=own.label or shared.label, also=own.also or shared.also, advice=own.advice or shared.advice
    )


def _bands(limits: dict[str, str], source: Source, where: Where) -> tuple[Band, ...]:
    bands: list[Band] = []
    for place, (name, text) in enumerate(limits.items(), 1):
        if place == len(limits):
            if text:
                source.fault((*where, name), "the last band takes all the rest", "leave out its limit, or add a band")
            break
        limit, inclusive = as_number(text.lstrip("<= ")), "=" in text
        if limit is None or abs(limit) > LARGEST_NUMBER:
            source.fault((*where, name), f"`{name}` needs an upper limit", 'write `18` for under 18, or `"<= 18"`')
        elif bands and (limit, inclusive) <= (bands[-1].limit, bands[-1].inclusive):
            source.fault((*where, name), f"`{name}` ends before it begins", "list the bands from low to high")
        else:
            bands.append(Band(limit, inclusive))
    return tuple(bands)


def _contradictions(concept: Concept, keys: Document) -> Iterator[tuple[str, str]]:
    """Each key that does not fit the rest of the concept, with what is wrong."""
    has_order = isinstance(concept, Number) or concept.ordered
    if concept.range and concept.range[0] >= concept.range[1]:
        yield "range", "a range runs from low to high"
    if concept.single and not has_order:
        yield "output", "`output: single` needs a scale, or `ordered: true`"
    if concept.change in ("up", "down") and not has_order:
        yield "change", f"`{concept.name}` has no order to move in"
    if concept.better and not has_order:
        yield "better", f"`{concept.name}` has no order to be better in"
    if concept.at_least > len(concept.values):
        yield "at_least", f"`{concept.name}` has not that many values"
    if keys.get("several") and isinstance(concept, Number):
        yield "several", "`several` needs `values`"
    if "mistakes" in keys and not isinstance(concept, Word):
        yield "mistakes", "`mistakes` is for a concept of one value"


def _watched(concept: Concept, names: list[str], source: Source, where: Where) -> tuple[int, ...]:
    values = []
    for place, name in enumerate(names):
        with source.at(*where, place):
            values.append(concept.index(name))
    return tuple(dict.fromkeys(values))


def _mistakes(concept: Concept, costs: Document, source: Source, where: Where) -> dict[tuple[int, int], float]:
    mistakes = {}
    for said, truths in costs.items():
        with source.at(*where, said, KEY):
            row = concept.index(said)
            for true, cost in truths.items():
                with source.at(*where, said, true, KEY):
                    if row == concept.index(true):
                        raise ExpertError(f"saying `{said}` when it is true is no mistake")
                    mistakes[row, concept.index(true)] = cost
    return mistakes
