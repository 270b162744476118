"""What a journal says of a knowledge base in use: how often it is right, and whether its cases have changed."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from ...cases.journal.entries import Entry
from ...cases.journal.tables import count_values
from ...inference.engine import Engine
from .drift import drift_from_past_cases, drift_over_time
from .performance import by_month, by_version


def review(entries: Sequence[Entry], against: Engine | None = None) -> dict[str, Any]:
    """As JSON. Drift is from the past cases of `against`, or else between the earlier and the later entries."""
    drifts = drift_over_time(entries) if against is None else drift_from_past_cases(entries, against)
    new_values = count_values(entry.new_values for entry in entries)
    return {
        "entries": len(entries),
        "outcomes": sum(entry.outcome is not None for entry in entries),
        "by_month": by_month(entries),
        "by_version": by_version(entries),
        "new_values": {name: dict(values.most_common()) for name, values in new_values.items()},
        "drift": [asdict(each) for each in drifts],
    }
