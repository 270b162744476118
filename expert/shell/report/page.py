"""`expert report`: one HTML page that needs nothing else."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape
from typing import TYPE_CHECKING

import numpy as np

from ...api.base import KnowledgeBase
from ...knowledge.words import count, listed, printable
from . import drawings, profiles, structure
from .figures import figures, knowledge_figures
from .layout import Chart, Measures

if TYPE_CHECKING:
    from ...authoring.evaluation.validation import Evaluation

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"  # the page loads nothing, and runs nothing
_HEAD = (
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
)
_STYLE = """
body { max-width: 60rem; margin: 2rem auto; padding: 0 1rem; color: #1d2622; background: #fff; }
body { font: 15px/1.5 system-ui, sans-serif; }
h1, h2 { font-family: Charter, Georgia, serif; }
h2 { margin-top: 2.5rem; padding-top: 1rem; border-top: 2px solid #176b52; }
h3 { margin: 1.8rem 0 .4rem; }
p { color: #4d5853; overflow-wrap: anywhere; }
pre { margin: .5rem 0; padding: .4rem .7rem; border-inline-start: 3px solid #b9770e; background: #fdf7ea; }
pre { font-size: 13px; white-space: pre-wrap; overflow-wrap: anywhere; }
.wide { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .2rem .55rem; border-bottom: 1px solid #e3e1da; text-align: start; }
svg { max-width: 100%; display: block; margin: .8rem 0; font-size: 11px; fill: #3c4541; }
.halo { paint-order: stroke; stroke: #fff; stroke-width: 3px; }
"""


def _tag(tag: str, text: object) -> str:
    return f'<{tag} dir="auto">{escape(printable(str(text)))}</{tag}>'


def _row(tag: str, cells: Iterable[object]) -> str:
    return f"<tr>{''.join(_tag(tag, cell) for cell in cells)}</tr>"


def _table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    body = "".join(_row("td", row) for row in rows)
    return f'<div class="wide"><table>{_row("th", header)}{body}</table></div>'


def page(kb: KnowledgeBase, evaluation: "Evaluation | None", warnings: Sequence[str]) -> str:
    title = kb.title or "A knowledge base"
    start = f'<!doctype html><html lang="en">{_HEAD}<title>{escape(printable(title))}</title><style>{_STYLE}</style>'
    return "\n".join([start, _tag("h1", title), *_body(kb, evaluation, warnings), "</html>\n"])


def _body(kb: KnowledgeBase, evaluation: "Evaluation | None", warnings: Sequence[str]) -> Iterator[str]:
    description = structure.describe(kb)
    questions = count(len(kb.questions), "question")
    yield _tag("p", description["about"])
    yield _tag("p", f"It concludes {listed(kb.goals)} from {questions}. Fingerprint {kb.fingerprint}.")
    if warnings:
        yield _tag("h2", "Warnings")
        yield from (_tag("pre", warning) for warning in warnings)
    if evaluation is None:
        yield _tag("p", "It comes with no cases, so nothing was measured.")
    else:
        for goal, measures in evaluation.goals.items():
            yield _tag("h2", f"How good it is: {goal}")
            yield _tag("p", f"Measured by {evaluation.method}.")
            yield from _measures(measures)
    for name, network in description["networks"].items():
        yield from _network(kb, name, network)
    for figure in knowledge_figures(description):
        yield _tag("h2", figure.title)
        yield _table(figure.header, figure.rows)


def _measures(measures: Measures) -> Iterator[str]:
    for figure in figures(measures):
        yield _tag("h3", figure.title)
        yield _table(figure.header, figure.rows)
        if figure.caption:
            yield _tag("p", figure.caption)
        if figure.chart:
            yield drawings.line_chart(figure.chart)
    yield _tag("h3", "The outputs, training beside test")
    yield drawings.bar_chart(measures["outputs"], ("training", "test"))


def _network(kb: KnowledgeBase, name: str, network: structure.Description) -> Iterator[str]:
    training = kb.engine.training
    yield _tag("h2", f"Network {name}")
    yield _tag(
        "p",
        f"Weights: {network['training']}. Blue is positive, and red negative. Of a large layer, the nodes with "
        "the strongest weights are shown.",
    )
    yield drawings.network(training.weights[name])
    report = training.reports.get(name)
    if report and len(report.curve) > 1:
        step = "update" if report.method == "auto" else "iteration"
        curve = Chart({"on its training cases": report.curve}, x_title=step, y_title="½Σ(t − O)²", log=True)
        yield _tag("h3", "Learning curve")
        yield drawings.line_chart(curve)
    for figure in profiles.figures(network["profiles"], everything=True) if network["profiles"] else ():
        yield _tag("h3", figure.title)
        yield _table(figure.header, figure.rows)
        yield _tag("p", figure.caption)
    if network["theory"]:
        yield _tag("h3", "What the cases made of the theory")
        yield _table(("rule", "fate"), [(each["rule"], each["fate"]) for each in network["theory"]])
    for number, layer in enumerate(network["layers"], 1):
        yield _tag("h3", f"Weights of layer {number} ({layer['activation']})")
        yield drawings.heat_map(layer["reads"], layer["nodes"], np.array(layer["matrix"]))
    yield _tag("h3", "Encodings")
    yield _table(("concept", "input nodes"), network["encodings"].items())
