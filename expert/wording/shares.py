"""Chances and shares as percentages."""

LEAST_WHOLE_PERCENT = 0.0095  # the least chance that rounds to 1.0%
LEAST_SHOWN = 0.0001


def percent(share: float | None, digits: int = 0) -> str:
    return "–" if share is None else f"{share:.{digits}%}"


def sureness(chance: float) -> str:
    """Never rounds a doubt away."""
    if chance > 0.99:
        return "100%" if chance == 1 else "over 99%"
    return "under 1%" if chance < 0.01 else percent(chance)


def small_chance(chance: float) -> str:
    """For a chance that matters however small it is. Under 1%, it keeps one digit, as in 0.4%."""
    if chance == 0:
        return "0%"
    if chance < LEAST_SHOWN:
        return f"under {percent(LEAST_SHOWN, 2)}"
    return f"{100 * chance:.1g}%" if chance < LEAST_WHOLE_PERCENT else sureness(max(chance, 0.01))
