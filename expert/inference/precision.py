"""How many digits of a number from a network its error supports."""

import math

from .working_memory import WorkingMemory

STEPS_IN_AN_INTERVAL = 20  # at least, and under ten times as many; so rounding moves a number by little of its error
WIDTH_IN_MEAN_ERRORS = 4.1  # of an interval that holds nine in ten normal errors
MOST_EXTRA_DECIMALS = 2  # that keep a small amount from reading as 0


def supported_decimals(memory: WorkingMemory, name: str, row: int, interval: tuple[float, float]) -> int | None:
    """As `round` takes them: −2 is to hundreds. None where the number is exact, or its error is not known.

    Where the interval is NaN, as in an older file, the held-out error stands in for it.
    """
    amount = float(memory.cells[name][row])
    if not math.isfinite(amount) or memory.ruled(name)[row]:
        return None
    low, high = interval
    if math.isnan(low):
        report = memory.engine.training.reports.get(memory.scores[name].source)
        margin = report.held_out.get(name, 0) * WIDTH_IN_MEAN_ERRORS / 2 if report else 0
        low, high = amount - margin, amount + margin
    if not 0 < high - low < math.inf:
        return None
    decimals = decimals_to_show((high - low) / STEPS_IN_AN_INTERVAL)
    if amount and not low < 0 < high:
        return min(max(decimals, decimals_to_show(amount)), decimals + MOST_EXTRA_DECIMALS)
    return decimals


def decimals_to_show(number: float) -> int:
    """The place of its first digit."""
    return -math.floor(math.log10(abs(number)))
