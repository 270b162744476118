"""`expert report`: one HTML page that needs nothing else."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np

from ..api.base import KnowledgeBase
from ..knowledge.words import count, listed, printable
from . import drawings, showing
from .figures import FAULTS, figures

if TYPE_CHECKING:
    from ..authoring.evaluating import Evaluation

_STYLE = """
body { max-width: 60rem; margin: 2rem auto; padding: 0 1rem; color: #1d2622; background: #fff; }
body { font: 15px/1.5 system-ui, sans-serif; }
h1, h2 { font-family: Charter, Georgia, serif; }
h2 { margin-top: 2.5rem; padding-top: 1rem; border-top: 2px solid #176b52; }
h3 { margin: 1.8rem 0 .4rem; }
p { color: #4d5853; overflow-wrap: anywhere; }
.wide { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .2rem .55rem; border-bottom: 1px solid #e3e1da; text-align: start; }
svg { max-width: 100%; display: block; margin: .8rem 0; font-size: 11px; fill: #3c4541; }
.halo { paint-order: stroke; stroke: #fff; stroke-width: 3px; }
"""


def _tag(tag: str, text: object) -> str:
    return f'<{tag} dir="auto">{escape(printable(str(text)))}</{tag}>'


def _table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    body = "".join(f"<tr>{''.join(_tag('td', cell) for cell in row)}</tr>" for row in rows)
    return f'<div class="wide"><table><tr>{"".join(_tag("th", cell) for cell in header)}</tr>{body}</table></div>'


def page(kb: KnowledgeBase, evaluation: "Evaluation | None") -> str:
    found = showing.described(kb, None)
    title = kb.title or "A knowledge base"
    parts = [
        _tag("h1", title),
        _tag("p", found["about"]),
        _tag(
            "p",
            f"It concludes {listed(kb.goals)} from {count(len(kb.questions), 'question')}. Fingerprint "
            f"{kb.fingerprint}.",
        ),
    ]
    parts += [_tag("p", f"Note: {warning}.") for warning in kb.warnings]
    for goal, figures_of_goal in evaluation.goals.items() if evaluation else ():
        parts += [
            _tag("h2", f"How good it is: {goal}"),
            _tag("p", f"Measured by {evaluation and evaluation.method}."),
            *_measures(figures_of_goal),
        ]
    if evaluation is None:
        parts.append(_tag("p", "It comes with no cases, so nothing was measured."))
    for name in found["networks"]:
        parts += _network(kb, name, found["networks"][name])
    for title_of_part, header, rows in showing.joins(found):
        parts += [_tag("h2", title_of_part), _table(header, rows)]
    policy = "default-src 'none'; style-src 'unsafe-inline'"
    head = (
        '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1"><meta '
        f'http-equiv="Content-Security-Policy" content="{policy}">'
    )
    return "\n".join(
        [
            f'<!doctype html><html lang="en">{head}<title>{escape(printable(title))}</title><style>{_STYLE}</style>',
            *parts,
            "</html>\n",
        ]
    )


def _measures(found: dict[str, Any]) -> Iterator[str]:
    for figure in figures(found):
        yield _tag("h3", figure.title) + _table(figure.header, figure.rows)
        if figure.title.startswith("Calibration"):
            points = [(each["confidence"], each["accuracy"]) for each in found["calibration"]["bins"]]
            yield drawings.lines({"measured": points, "perfect": [(0, 0), (1, 1)]}, "confidence", "accuracy")
        if figure.title.startswith("Tolerance") and found["score"] is not None:
            series = {
                FAULTS[fault]: [
                    (0, found["score"]),
                    *((each["share"], each["score"]) for each in points if each["score"] is not None),
                ]
                for fault, points in found["faults"].items()
            }
            yield drawings.lines(series, "share", found["measure"])
    yield _tag("h3", "The outputs, training beside test") + drawings.bars(found["outputs"], ("training", "test"))


def _network(kb: KnowledgeBase, name: str, found: dict[str, Any]) -> Iterator[str]:
    training = kb.engine.training
    yield _tag("h2", f"Network {name}") + _tag(
        "p",
        f"Weights: {found['training']}. Blue is positive, and red negative. Of a large layer, the nodes with "
        "the strongest weights are shown.",
    )
    yield drawings.network(training.weights[name])
    if (account := training.reports.get(name)) and len(account.curve) > 1:
        yield _tag("h3", "Learning curve") + drawings.lines(
            {"on its training cases": account.curve},
            "update" if account.method == "auto" else "iteration",
            "½Σ(t − O)²",
            log=True,
        )
    if found["theory"]:
        yield _tag("h3", "What the cases made of the theory") + _table(
            ("rule", "fate"), (each.values() for each in found["theory"])
        )
    for number, layer in enumerate(found["layers"], 1):
        yield _tag("h3", f"Weights of layer {number} ({layer['activation']})") + drawings.heat_map(
            layer["reads"], layer["nodes"], np.array(layer["matrix"])
        )
    yield _tag("h3", "Encodings") + _table(("concept", "input nodes"), found["encodings"].items())
