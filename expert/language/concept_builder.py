"""A document's concepts, less the expressions in them, which need every concept to be known first."""

from dataclasses import replace
from typing import Any

from ..knowledge.concepts import TYPES, Band, Concept, Number, Value, Word
from ..knowledge.errors import ExpertError
from ..knowledge.words import as_number, listed, suggestion
from .source import KEY, NULLS, Document, Source, Where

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
_ONLY_FOR = {
    "number": ("type", "whole", "range", "unit", "tolerance", "formula"),
    "word": ("ordered", "output", "scale", "bands", "of"),
    "several": ("at_least",),
}
_KINDS = {"number": "a number", "word": "a concept of one value", "several": "a concept of several values"}


def build_concept(name: str, keys: Document, scales: Document, source: Source) -> Concept:
    where = ("concepts", name)
    worded = keys.keys() & {"values", "scale", "bands"}
    kind: Any = "number" if not worded else "several" if keys.get("several") else "word"
    if not worded and not keys.keys() & {"type", "formula"}:
        raise ExpertError(f"`{name}` does not say what it holds\n  help: give it `values`, a `scale` or `type: number`")
    for other, only in _ONLY_FOR.items():
        for key in only:
            if other != kind and keys.get(key, False) is not False:
                source.fault((*where, key, KEY), f"`{key}` is for {_KINDS[other]}, and `{name}` is {_KINDS[kind]}")
    if ("bands" in keys) != ("of" in keys) or ("bands" in keys and "scale" in keys):
        raise ExpertError(
            "`bands` and `of` go together, with no `scale`\n  help: `of: age`, `bands: {young: 18, old: }`"
        )
    concept = TYPES[kind](
        name,
        _values(keys, scales, source, where),
        also=tuple(keys.get("also", ())),
        scale=keys.get("scale", ""),
        ordered=bool(keys.get("ordered") or worded - {"values"}),
        single="output" in keys,
        range=tuple(keys["range"]) if "range" in keys else None,
        bands=_bands(keys.get("bands", {}), source, (*where, "bands")),
        **{key: keys[key] for key in _COPIED if key in keys},
    )
    _check(concept, keys, source, where)
    for key, field in (("otherwise", "otherwise"), ("blank", "blank_means")):
        with source.at(*where, key):
            if key in keys and not is_null(keys[key], concept) and concept.known(cell := concept.read(keys[key])):
                concept = replace(concept, **{field: cell})
    return replace(concept, mistakes=_mistakes(concept, keys.get("mistakes", {}), source, (*where, "mistakes")))


def is_null(answer: Any, concept: Concept) -> bool:
    """Whether an answer in a source is YAML's word for nothing, and not one of the concept's values."""
    return answer in NULLS and not concept.vocabulary.find(answer)


def _value(name: str, details: Any) -> Value:
    if not isinstance(details, dict):
        details = {"label": details} if isinstance(details, str) else {"code": details}
    also = tuple(details.get("also", ()))
    return Value(name, details.get("label", ""), also, details.get("advice", ""), details.get("code"))


def _values(keys: Document, scales: Document, source: Source, where: Where) -> tuple[Value, ...]:
    own = keys.get("values", {})
    if isinstance(own, list):
        if len(set(own)) < len(own):
            place = next(place for place, name in enumerate(own) if name in own[:place])
            source.fault((*where, "values", place), f"`{own[place]}` stands twice", "remove one of them")
        own = dict.fromkeys(own, "")
    if "scale" in keys and keys["scale"] not in scales:
        help = suggestion(keys["scale"], scales) or "add it under `scales`"
        source.fault((*where, "scale"), f"there is no scale `{keys['scale']}`", help)
    shared = scales.get(keys.get("scale"), dict.fromkeys(keys.get("bands", own), ""))  # type: ignore[arg-type]
    values = {name: _value(name, details) for name, details in shared.items()}
    for name, details in own.items():
        if name not in values:
            source.fault((*where, "values", name, KEY), f"there is no value `{name}`", f"there are {listed(values)}")
            continue
        given, base = _value(name, details), values[name]
        values[name] = Value(
            name, given.label or base.label, given.also or base.also, given.advice or base.advice, base.code
        )
    return tuple(values.values())


def _bands(limits: dict[str, str], source: Source, where: Where) -> tuple[Band, ...]:
    bands: list[Band] = []
    for place, (name, text) in enumerate(limits.items(), 1):
        if place == len(limits):
            if text:
                source.fault((*where, name), "the last band takes all the rest", "leave out its limit, or add a band")
        elif (limit := as_number(text.lstrip("<= "))) is None or abs(limit) > 1e100:
            source.fault((*where, name), f"`{name}` needs an upper limit", 'write `18` for under 18, or `"<= 18"`')
        elif bands and (limit, "=" in text) <= (bands[-1].limit, bands[-1].inclusive):
            source.fault((*where, name), f"`{name}` ends before it begins", "list the bands from low to high")
        else:
            bands.append(Band(limit, "=" in text))
    return tuple(bands)


def _check(concept: Concept, keys: Document, source: Source, where: Where) -> None:
    ordered = isinstance(concept, Number) or concept.ordered
    faults = {
        "range": concept.range and concept.range[0] >= concept.range[1] and "a range runs from low to high",
        "output": not ordered and "`output: single` needs a scale, or `ordered: true`",
        "change": concept.change in ("up", "down") and not ordered and f"`{concept.name}` has no order to move in",
        "better": not ordered and f"`{concept.name}` has no order to be better in",
        "at_least": concept.at_least > len(concept.values) and f"`{concept.name}` has not that many values",
        "several": isinstance(concept, Number) and keys.get("several") and "`several` needs `values`",
        "mistakes": not isinstance(concept, Word) and "`mistakes` is for a concept of one value",
    }
    for key, fault in faults.items():
        if key in keys and fault:
            source.fault((*where, key), fault)


def _mistakes(concept: Concept, costs: Document, source: Source, where: Where) -> dict[tuple[int, int], float]:
    mistakes = {}
    for said, truths in costs.items() if isinstance(concept, Word) else ():
        with source.at(*where, said, KEY):
            row = concept.index(said)
            for true, cost in truths.items():
                with source.at(*where, said, true, KEY):
                    if row == concept.index(true):
                        raise ExpertError(f"saying `{said}` when it is true is no mistake")
                    mistakes[row, concept.index(true)] = cost
    return mistakes
