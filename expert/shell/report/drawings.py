"""The report's pictures, as inline SVG. The browser sets the text, so names may be in any script.

Lengths are in pixels. Each picture's measures stand above it, and were chosen by eye for the page's 11-pixel type.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape

import numpy as np

from ...knowledge.concepts import Array
from ...knowledge.weights import Weights
from ...knowledge.words import printable
from .layout import Chart, Point
from .structure import node_names

BLUE = "#2166ac"
RED = "#c2402a"
GREEN = "#1b7f5c"
GREY = "#66706b"
PALE = "#e3e1da"
SERIES_COLOURS = (BLUE, RED, GREEN)

LABEL_CHARACTERS = 30  # a longer label would run into its neighbours
CHARACTER_WIDTH = 6.5  # on average
BASELINE = 4  # below the middle of a line of text
LABEL_GAP = 6  # between a label and what it names
CAPTION_HEIGHT = 28
TITLE_Y = 8
CHART_WIDTH = 600  # of the line chart and the bar chart


def _svg(title: str, width: float, height: float, parts: Iterable[str]) -> str:
    return (
        f'<svg role="img" aria-label="{escape(title)}" viewBox="0 0 {width:.0f} {height:.0f}" '
        f'width="{width:.0f}">{"".join(parts)}</svg>'
    )


def _text(x: float, y: float, text: str, anchor: str = "start", attributes: str = "") -> str:
    """`y` is the middle of its line."""
    if len(text) > LABEL_CHARACTERS:
        text = text[: LABEL_CHARACTERS - 1] + "…"
    place = f'x="{x:.1f}" y="{y + BASELINE:.1f}" text-anchor="{anchor}"'
    return f"<text {place} {attributes}>{escape(printable(text))}</text>"


def _legend(x: float, y: float, text: str, colour: str) -> str:
    return _text(x, y, text, attributes=f'style="fill:{colour}"')


def _sign_colour(weight: float) -> str:
    return BLUE if weight > 0 else RED


def _between(ends: tuple[float, float], share: float) -> float:
    start, end = ends
    return start + (end - start) * share


def _strongest(strengths: Array, most: int) -> list[int]:
    """The places of the greatest, in their own order."""
    return sorted(np.argsort(-strengths, kind="stable")[:most].tolist())


# The network

DRAWN_NODES = 22  # of a layer, about a screen's height; of a larger one, those with the strongest weights
DRAWN_EDGES = 120  # between two layers; more would hide each other
NETWORK_WIDTH = 900
LAYERS_X = (200, 680)  # of the first layer and the last, which leaves room for their labels
NODE_SPACING = 26
NODE_RADIUS = 7
NODE_LABEL_OFFSET = 12  # from the node's centre
NETWORK_MARGINS = 70  # above and below together
NETWORK_FOOTER = 20  # the part of those that is for the captions
EDGE_WIDTHS = (0.4, 2.8)  # for no weight, and for the strongest
EDGE_OPACITIES = (0.15, 0.65)

Places = dict[int, Point]  # of a layer's drawn nodes, by their index


def network(weights: Weights) -> str:
    names = node_names(weights, weights.layers)
    connections = [
        (lower, upper, matrix)
        for upper, layer in enumerate(weights.layers, 1)
        for lower, matrix in zip(layer.reads, layer.matrices)
    ]
    strengths = [np.zeros(len(layer)) for layer in names]
    for lower, _, matrix in connections:
        strengths[lower] += abs(matrix).sum(1)
    drawn = [_strongest(layer, DRAWN_NODES) for layer in strengths]

    height = NODE_SPACING * max(map(len, drawn)) + NETWORK_MARGINS
    middle = (height - NETWORK_FOOTER) / 2
    xs = np.linspace(*LAYERS_X, len(names))
    places = [_column(nodes, x, middle) for nodes, x in zip(drawn, xs)]

    parts: list[str] = []
    for lower, upper, matrix in connections:
        parts += _edges(matrix, places[lower], places[upper])
    for layer, x in enumerate(xs):
        parts += _nodes(names[layer], places[layer], labels_on_left=layer == 0)
        if len(drawn[layer]) < len(names[layer]):
            caption = f"{len(drawn[layer])} of {len(names[layer])}"
            parts.append(_text(x, height - CAPTION_HEIGHT / 2, caption, "middle"))
    return _svg("The network", NETWORK_WIDTH, height, parts)


def _column(nodes: Sequence[int], x: float, middle: float) -> Places:
    top = middle - NODE_SPACING * (len(nodes) - 1) / 2
    return {node: (x, top + NODE_SPACING * row) for row, node in enumerate(nodes)}


def _edges(matrix: Array, lower: Places, upper: Places) -> Iterator[str]:
    """`matrix` is (lower, upper)."""
    weights = matrix[np.ix_(list(lower), list(upper))]
    sizes = abs(weights) / (abs(weights).max() or 1)
    too_weak = np.sort(sizes, None)[-DRAWN_EDGES] if sizes.size > DRAWN_EDGES else 0
    starts = list(lower.values())
    ends = list(upper.values())
    for row, column in np.argwhere(sizes > too_weak):
        x1, y1 = starts[row]
        x2, y2 = ends[column]
        size = sizes[row, column]
        yield (
            f'<line x1="{x1:.0f}" y1="{y1:.0f}" x2="{x2:.0f}" y2="{y2:.0f}" '
            f'stroke="{_sign_colour(weights[row, column])}" stroke-width="{_between(EDGE_WIDTHS, size):.1f}" '
            f'opacity="{_between(EDGE_OPACITIES, size):.2f}"/>'
        )


def _nodes(names: Sequence[str], places: Places, labels_on_left: bool) -> Iterator[str]:
    for node, (x, y) in places.items():
        yield (
            f'<circle cx="{x:.0f}" cy="{y:.0f}" r="{NODE_RADIUS}" fill="#fff" stroke="{GREY}">'
            f"<title>{escape(printable(names[node]))}</title></circle>"
        )
        if labels_on_left:
            yield _text(x - NODE_LABEL_OFFSET, y, names[node], "end")
        else:
            yield _text(x + NODE_LABEL_OFFSET, y, names[node], attributes='class="halo"')  # it lies over edges


# The heat map

MAPPED_ROWS = 24  # of a larger matrix, the nodes with the strongest weights
MAPPED_COLUMNS = 48  # so that a cell is still as wide as a line of text is high
MAP_WIDTH = 680
LARGEST_CELL = 34
CELL_OPACITIES = (0.04, 1.0)  # for no weight, which still shows its cell, and for the strongest
LABEL_MARGIN = 20
SLANT_DEGREES = 60  # of the columns' labels
SLANT_RISE = 0.9  # a slanted label's height and its reach to the right, as shares of its length
SLANT_REACH = 0.5
SLANT_GAP = 8
MAP_RIGHT_MARGIN = 60  # which leaves a narrow map room for its caption


def heat_map(lower: Sequence[str], upper: Sequence[str], matrix: Array) -> str:
    """`matrix` is (upper, lower)."""
    rows = _strongest(abs(matrix).sum(1), MAPPED_ROWS)
    columns = _strongest(abs(matrix).sum(0), MAPPED_COLUMNS)
    cell = min(LARGEST_CELL, MAP_WIDTH / len(columns))
    strongest = float(abs(matrix).max()) or 1
    left = _room_for_labels(upper)
    top = _room_for_labels(lower) * SLANT_RISE
    bottom = top + len(rows) * cell

    parts = [_text(left - LABEL_GAP, top + (down + 0.5) * cell, upper[row], "end") for down, row in enumerate(rows)]
    for across, column in enumerate(columns):
        x = left + across * cell
        parts.append(_slanted_text(x + cell / 2, top - SLANT_GAP, lower[column]))
        for down, row in enumerate(rows):
            parts.append(_cell(x, top + down * cell, cell, matrix[row, column], strongest))
    parts.append(_text(left, bottom + CAPTION_HEIGHT / 2, f"darkest: ±{strongest:.3g}"))
    width = left + len(columns) * cell + top * SLANT_REACH + MAP_RIGHT_MARGIN
    return _svg("The weights as a heat map", width, bottom + CAPTION_HEIGHT, parts)


def _room_for_labels(labels: Sequence[str]) -> float:
    return LABEL_MARGIN + CHARACTER_WIDTH * min(LABEL_CHARACTERS, max(map(len, labels)))


def _slanted_text(x: float, y: float, text: str) -> str:
    return _text(x, y, text, attributes=f'transform="rotate(-{SLANT_DEGREES} {x:.1f} {y:.1f})"')


def _cell(x: float, y: float, size: float, weight: float, strongest: float) -> str:
    side = size - 1  # which leaves a line between cells
    opacity = _between(CELL_OPACITIES, abs(weight) / strongest)
    return (
        f'<rect x="{x:.1f}" y="{y:.1f}" width="{side:.1f}" height="{side:.1f}" fill="{_sign_colour(weight)}" '
        f'opacity="{opacity:.2f}"><title>{weight:.3f}</title></rect>'
    )


# The line chart

PLOT_X = (60, 420)  # where the least and the greatest x are drawn
PLOT_Y = (220, 30)
LINE_CHART_HEIGHT = 268
X_TICKS_Y = 236
X_TITLE_Y = 256
Y_TITLE_X = 4
LEGEND_X = 432
LEGEND_Y = 34
LEGEND_SPACING = 18
TICKS = 5
MARKED_POINTS = 12  # the dots of a longer series would hide its line
LEAST_ON_LOG_SCALE = 1e-9  # stands in for 0, which has no logarithm


def line_chart(chart: Chart) -> str:
    series = {name: _on_scale(points, chart.log) for name, points in chart.series.items()}
    every_point = np.vstack(list(series.values()))
    low = every_point.min(0)
    span = np.ptp(every_point, axis=0)
    span[span == 0] = 1

    parts = [_text(sum(PLOT_X) / 2, X_TITLE_Y, chart.x_title, "middle"), _text(Y_TITLE_X, TITLE_Y, chart.y_title)]
    left, right = PLOT_X
    for share in np.linspace(0, 1, TICKS):
        x_value, y_value = low + share * span
        y = _between(PLOT_Y, share)
        parts.append(f'<path d="M{left} {y:.0f}H{right}" stroke="{PALE}"/>')
        parts.append(_text(left - LABEL_GAP, y, _tick_label(y_value, chart.log), "end"))
        parts.append(_text(_between(PLOT_X, share), X_TICKS_Y, _tick_label(x_value, chart.log), "middle"))
    for place, (name, colour) in enumerate(zip(series, SERIES_COLOURS)):
        parts += _line((series[name] - low) / span, colour)
        parts.append(_legend(LEGEND_X, LEGEND_Y + LEGEND_SPACING * place, name, colour))
    return _svg(f"{chart.y_title} against {chart.x_title}", CHART_WIDTH, LINE_CHART_HEIGHT, parts)


def _on_scale(points: Sequence[Point], log: bool) -> Array:
    """(points, 2)."""
    table = np.array(points, float).reshape(-1, 2)
    return np.log10(np.maximum(table, LEAST_ON_LOG_SCALE)) if log else table


def _tick_label(place: float, log: bool) -> str:
    number = math.pow(10, place) if log else place
    rounded = float(f"{number:.3g}")
    return f"{rounded:g}"  # 1230, where three digits alone would give 1.23e+03


def _line(shares: Array, colour: str) -> Iterator[str]:
    """`shares` is (points, 2): how far along each axis each point is."""
    spots = [(_between(PLOT_X, x), _between(PLOT_Y, y)) for x, y in shares]
    path = " ".join(f"{x:.1f},{y:.1f}" for x, y in spots)
    yield f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="2"/>'
    if len(spots) <= MARKED_POINTS:
        for x, y in spots:
            yield f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3" fill="{colour}"/>'


# The bar chart

CHARTED_VALUES = 60  # about two screens' height
BAR_LABELS_X = 200
BARS_X = 210
BARS_Y = 24
LONGEST_BAR = 300
BAR_HEIGHT = 11
BAR_SPACING = 12  # between the bars of one value
VALUE_SPACING = 30
SET_TITLE_SPACING = 90


def bar_chart(counts: Mapping[str, Sequence[int]], titles: Sequence[str]) -> str:
    """Each value's share in each set, side by side."""
    table = np.array(list(counts.values())[:CHARTED_VALUES], float)  # (values, sets)
    shares = table / np.maximum(table.sum(0), 1)
    lengths = LONGEST_BAR * shares / (shares.max() or 1)
    parts = [
        _legend(BARS_X + SET_TITLE_SPACING * place, TITLE_Y, title, colour)
        for place, (title, colour) in enumerate(zip(titles, SERIES_COLOURS))
    ]
    for row, (name, own_lengths) in enumerate(zip(counts, lengths)):
        top = BARS_Y + VALUE_SPACING * row
        parts.append(_text(BAR_LABELS_X, top + BAR_SPACING, name, "end"))
        for place, (length, colour) in enumerate(zip(own_lengths, SERIES_COLOURS)):
            y = top + BAR_SPACING * place
            parts.append(f'<rect x="{BARS_X}" y="{y}" width="{length:.1f}" height="{BAR_HEIGHT}" fill="{colour}"/>')
            parts.append(_text(BARS_X + LABEL_GAP + length, y + BAR_HEIGHT // 2, f"{table[row, place]:.0f}"))
    return _svg("How often each output is active", CHART_WIDTH, CAPTION_HEIGHT + VALUE_SPACING * len(table), parts)
