"""The report's pictures, as inline SVG. The browser sets the text, so names may be in any script."""

import math
from collections.abc import Iterable, Mapping, Sequence
from html import escape

import numpy as np

from ..knowledge.concepts import Array
from ..knowledge.weights import Weights
from ..knowledge.words import printable
from .showing import levels

BLUE, RED, GREY = "#2166ac", "#c2402a", "#66706b"
SERIES = (BLUE, RED, "#1b7f5c")
DRAWN, MAPPED = 22, 48  # nodes of a layer; of a larger one, those with the strongest weights


def _svg(title: str, width: float, height: float, parts: Iterable[str]) -> str:
    return (
        f'<svg role="img" aria-label="{escape(title)}" viewBox="0 0 {width:.0f} {height:.0f}" '
        f'width="{width:.0f}">{"".join(parts)}</svg>'
    )


def _text(x: float, y: float, text: str, anchor: str = "start", more: str = "") -> str:
    short = printable(text if len(text) <= 30 else text[:29] + "…")
    return f'<text x="{x:.1f}" y="{y + 4:.1f}" text-anchor="{anchor}" {more}>{escape(short)}</text>'


def _strongest(strengths: Array, most: int) -> list[int]:
    return sorted(np.argsort(-strengths, kind="stable")[:most].tolist())


def network(weights: Weights) -> str:
    names = levels(weights)
    strengths = [np.zeros(len(each)) for each in names]
    joins = [
        (lower, upper, matrix)
        for upper, layer in enumerate(weights.layers, 1)
        for lower, matrix in zip(layer.reads, layer.matrices)
    ]
    for lower, _, matrix in joins:
        strengths[lower] += abs(matrix).sum(1)
    shown = [_strongest(each, DRAWN) for each in strengths]
    height = 26 * max(map(len, shown)) + 70
    xs = np.linspace(200, 680, len(names))
    ys = [dict(zip(own, (height - 20) / 2 + 26 * (np.arange(len(own)) - (len(own) - 1) / 2))) for own in shown]
    parts = []
    for lower, upper, matrix in joins:
        part = matrix[np.ix_(shown[lower], shown[upper])]
        sizes = abs(part) / (abs(part).max() or 1)
        for row, column in np.argwhere(sizes > max(np.sort(sizes, None)[-120:][0] * (sizes.size > 120), 0)):
            line = (
                f'x1="{xs[lower]:.0f}" y1="{ys[lower][shown[lower][row]]:.0f}" x2="{xs[upper]:.0f}" '
                f'y2="{ys[upper][shown[upper][column]]:.0f}"'
            )
            parts.append(
                f'<line {line} stroke="{BLUE if part[row, column] > 0 else RED}" '
                f'stroke-width="{0.4 + 2.4 * sizes[row, column]:.1f}" '
                f'opacity="{0.15 + 0.5 * sizes[row, column]:.2f}"/>'
            )
    for level, (x, own) in enumerate(zip(xs, ys)):
        for node, y in own.items():
            parts.append(
                f'<circle cx="{x:.0f}" cy="{y:.0f}" r="7" fill="#fff" '
                f'stroke="{GREY}"><title>{escape(names[level][node])}</title></circle>'
            )
            parts.append(
                _text(x - 12, y, names[level][node], "end")
                if not level
                else _text(x + 12, y, names[level][node], more='class="halo"')
            )
        parts.append(
            _text(
                x, height - 14, f"{len(own)} of {len(names[level])}" if len(own) < len(names[level]) else "", "middle"
            )
        )
    return _svg("The network", 900, height, parts)


def heat_map(lower: Sequence[str], upper: Sequence[str], matrix: Array) -> str:
    """`matrix` is (upper, lower)."""
    rows, columns = _strongest(abs(matrix).sum(1), MAPPED // 2), _strongest(abs(matrix).sum(0), MAPPED)
    size, top = min(34, 680 / len(columns)), float(abs(matrix).max()) or 1
    left, head = (20 + 6.5 * min(30, max(map(len, each))) for each in (upper, lower))
    head *= 0.9
    parts = [_text(left - 6, head + (place + 0.5) * size, upper[row], "end") for place, row in enumerate(rows)]
    for across, column in enumerate(columns):
        x = left + (across + 0.5) * size
        parts.append(_text(x, head - 8, lower[column], more=f'transform="rotate(-60 {x:.1f} {head - 8:.1f})"'))
        for down, row in enumerate(rows):
            weight = matrix[row, column]
            box = f'x="{x - size / 2:.1f}" y="{head + down * size:.1f}" width="{size - 1:.1f}" height="{size - 1:.1f}"'
            parts.append(
                f'<rect {box} fill="{BLUE if weight > 0 else RED}" '
                f'opacity="{0.04 + 0.96 * abs(weight) / top:.2f}"><title>{weight:.3f}</title></rect>'
            )
    parts.append(_text(left, head + len(rows) * size + 14, f"darkest: ±{top:.3g}"))
    return _svg(
        "The weights as a heat map", left + len(columns) * size + head / 2 + 60, head + len(rows) * size + 28, parts
    )


def lines(series: Mapping[str, Sequence[tuple[float, float]]], x_title: str, y_title: str, log: bool = False) -> str:
    def scaled(number: float) -> float:
        return math.log10(max(number, 1e-9)) if log else number

    points = np.array([[scaled(x), scaled(y)] for each in series.values() for x, y in each])
    low, span = points.min(0), np.where(np.ptp(points, axis=0) > 0, np.ptp(points, axis=0), 1)
    parts = [_text(240, 256, x_title, "middle"), _text(4, 8, y_title)]
    for share in np.linspace(0, 1, 5):
        x, y = (f"{float(f'{10**each if log else each:.3g}'):g}" for each in low + share * span)
        parts += [
            f'<path d="M60 {220 - 190 * share:.0f}H420" stroke="#e3e1da"/>',
            _text(54, 220 - 190 * share, y, "end"),
            _text(60 + 360 * share, 236, x, "middle"),
        ]
    for place, ((name, each), colour) in enumerate(zip(series.items(), SERIES)):
        spots = [
            (60 + 360 * (scaled(x) - low[0]) / span[0], 220 - 190 * (scaled(y) - low[1]) / span[1]) for x, y in each
        ]
        parts.append(
            f'<polyline points="{" ".join(f"{x:.1f},{y:.1f}" for x, y in spots)}" fill="none" '
            f'stroke="{colour}" stroke-width="2"/>'
        )
        parts += [f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3" fill="{colour}"/>' for x, y in spots if len(spots) < 13]
        parts.append(_text(432, 34 + 18 * place, name, more=f'style="fill:{colour}"'))
    return _svg(f"{y_title} against {x_title}", 600, 268, parts)


def bars(counts: Mapping[str, Sequence[int]], titles: Sequence[str]) -> str:
    """Each value's share in each set, side by side."""
    table = np.array(list(counts.values())[:60], float)
    shares = table / np.maximum(table.sum(0), 1)
    parts = [
        _text(210 + 90 * place, 8, title, more=f'style="fill:{colour}"')
        for place, (title, colour) in enumerate(zip(titles, SERIES))
    ]
    for row, (name, own) in enumerate(zip(counts, shares)):
        parts.append(_text(200, 36 + 30 * row, name, "end"))
        for place, (share, colour) in enumerate(zip(own, SERIES)):
            length, y = 300 * share / (shares.max() or 1), 24 + 30 * row + 12 * place
            parts += [
                f'<rect x="210" y="{y}" width="{length:.1f}" height="11" fill="{colour}"/>',
                _text(216 + length, y + 5, f"{table[row, place]:.0f}"),
            ]
    return _svg("How often each output is active", 600, 28 + 30 * len(table), parts)
