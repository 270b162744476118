"""A validated document to a model. Every fault that can be found is reported at once."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ..knowledge.concepts import Answer, Concept, Number
from ..knowledge.model import Model, Scenario
from ..knowledge.rules import Rule
from .concept_builder import build_concept, is_null
from .expression_readers import ExpressionReader, TextReader
from .fusion_builder import build_fusions, build_panel
from .model_checks import check_cycles, check_steps
from .network_builder import build_network
from .procedure_builder import build_procedures
from .profiles.files import TableReader, no_files, put_rows
from .quoting import one_line
from .source import KEY, Document, Source, Where

_FORMULA_KEYS = ("formula", "of")


def read(source: Source, read_table: TableReader = no_files) -> tuple[Document, Model]:
    from .validation import validate

    if source.spelling == "kb":
        from .dsl_reader import read_dsl as reader
    else:
        from .yaml_reader import read_yaml as reader
    document = validate(reader(source), source)
    _quote_lone_names(document["concepts"])
    put_rows(document, source, read_table)
    return document, build(document, source)


def _quote_lone_names(concepts: Document) -> None:
    """YAML takes the quotes of `of: "body mass"` for its own, so they are put back."""
    for keys in concepts.values():
        for key in _FORMULA_KEYS:
            if keys.get(key) in concepts:
                from .syntax import as_name

                keys[key] = as_name(keys[key])


def build(document: Document, source: Source, reader_for: Callable[[Model], ExpressionReader] = TextReader) -> Model:
    """`reader_for` is given the concepts, and makes what reads the expressions."""
    names = Model(_concepts(document, source))
    faults_before = len(source.faults)
    model = _with_steps(names, document, source, reader_for(names))
    steps_are_whole = len(source.faults) == faults_before
    model = replace(model, fusions=build_fusions(document.get("fusions", {}), model, source))
    if steps_are_whole:  # or a concept whose rule is broken would be taken for one that is asked
        check_steps(model, source)
        scenarios = (_scenario(place, keys, model, source) for place, keys in enumerate(document.get("scenarios", ())))
        model = replace(model, listed_goals=_goals(document, model, source), scenarios=tuple(scenarios))
        model = replace(model, procedures=build_procedures(document.get("procedures", {}), model, source))
    check_cycles(model, source)
    source.stop_on_faults(model)
    return model


def _concepts(document: Document, source: Source) -> dict[str, Concept]:
    concepts = {}
    for name, keys in document["concepts"].items():
        with source.at("concepts", name, KEY):
            concepts[name] = build_concept(name, keys, document.get("scales", {}), source)
    all_usable = all(isinstance(each, Number) or each.values for each in concepts.values())
    if len(concepts) < len(document["concepts"]) or not all_usable:
        source.stop_on_faults()  # whatever uses a broken concept would be blamed for it
    return concepts


def _with_steps(names: Model, document: Document, source: Source, reader: ExpressionReader) -> Model:
    """The concepts, with the guards, formulas, panels, networks and rules that refer to them."""
    concepts = {
        name: _with_expressions(concept, document["concepts"][name], source, reader)
        for name, concept in names.concepts.items()
    }
    panels = [build_panel(name, keys, concepts, names, source) for name, keys in document.get("panels", {}).items()]
    networks = document.get("networks", {})
    return Model(
        concepts,
        networks={name: build_network(name, keys, names, source, reader) for name, keys in networks.items()},
        rules=_rules(document.get("rules", {}), source, reader),
        panels=tuple(panels),
        title=document.get("title", ""),
        about=document.get("about", ""),
        version=document.get("version", ""),
        cases=tuple(document.get("cases", ())),
    )


def _with_expressions(concept: Concept, keys: Document, source: Source, reader: ExpressionReader) -> Concept:
    for key in _FORMULA_KEYS:
        if key in keys:
            with source.at("concepts", concept.name, key, text=keys[key]):
                formula = reader.formula(concept.name, keys[key])
                concept = replace(concept, formula=formula, formula_text=one_line(keys[key]))
    if "ask_if" in keys:
        with source.at("concepts", concept.name, "ask_if", text=keys["ask_if"]):
            concept = replace(concept, ask_if=reader.guard(concept.name, keys["ask_if"]))
    return concept


def _rules(entries: Document, source: Source, reader: ExpressionReader) -> tuple[Rule, ...]:
    rules = []
    for name, entry in entries.items():
        where: Where = ("rules", name)
        text, because = entry, ""
        if isinstance(entry, dict):
            where, text, because = (*where, "rule"), entry["rule"], entry.get("because", "")
        with source.at(*where, text=text):
            rules.append(reader.rule(name, text, because))
    return tuple(rules)


def _goals(document: Document, model: Model, source: Source) -> tuple[str, ...]:
    goals = []
    for place, name in enumerate(document.get("goals", ())):
        with source.at("goals", place):
            goals.append(model.goal(name))
    return tuple(dict.fromkeys(goals))


def _scenario(place: int, keys: Document, model: Model, source: Source) -> Scenario:
    return Scenario(
        name=keys.get("name") or f"scenario {place + 1}",
        given=_given(keys.get("given", {}), model, source, ("scenarios", place, "given")),
        expect=_expected(keys.get("expect", {}), model, source, ("scenarios", place, "expect")),
    )


def _given(answers: dict[str, Any], model: Model, source: Source, where: Where) -> dict[str, Answer]:
    """Read as the answers of any case are, so one may be partly known, or be a goal's veto."""
    given = {}
    for name, answer in answers.items():
        with source.at(*where, name, KEY):
            concept = model.concept(name)
            blamed = (*where, name) if concept.name in model.asked else (*where, name, KEY)
            with source.at(*blamed):
                (cell,) = model.read({name: None if is_null(answer, concept) else answer}).values()
                given[concept.name] = concept.answer(cell)
    return given


def _expected(verdicts: dict[str, Any], model: Model, source: Source, where: Where) -> dict[str, Answer]:
    expected = {}
    for name, verdict in verdicts.items():
        with source.at(*where, name, KEY):
            concept = model.concepts[model.goal(name)]
            with source.at(*where, name):
                expected[concept.name] = None if is_null(verdict, concept) else concept.answer(concept.read(verdict))
    return expected
