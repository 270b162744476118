"""Entropy, mutual information, and the supervised discretisation of a number."""

import numpy as np

from ..knowledge.concepts import Array

MOST_CUT_POINTS = 12  # each becomes an input node, so they are kept few
MOST_DIGITS = 12  # of a cut point; as many as a numeral shows
_WHOLE_LESS_PARTS = (1, -1, -1)  # a product with this takes the two sides of a split from the whole


def total_entropy(counts: Array) -> Array:
    """The entropy of the counts along the last axis, in bits, times their total."""
    total = counts.sum(axis=-1)
    return total * np.log2(np.maximum(total, 1)) - (counts * np.log2(np.maximum(counts, 1))).sum(axis=-1)


def contingency_table(levels: Array, classes: Array, class_count: int) -> Array:
    """(levels, classes): how many cases have each pair. Both arrays are (cases,), and count from 0."""
    size = (levels.max() + 1) * class_count
    return np.bincount(levels * class_count + classes, minlength=size).reshape(-1, class_count)


def mutual_information(counts: Array) -> float:
    """The bits a case of a contingency table, less what chance alone would give (Miller and Madow's correction)."""
    class_counts = counts.sum(axis=0)
    bits = total_entropy(class_counts) - total_entropy(counts).sum()
    rows_used = int(np.count_nonzero(counts.sum(axis=1)))
    columns_used = int(np.count_nonzero(class_counts))
    degrees_of_freedom = max(rows_used - 1, 0) * max(columns_used - 1, 0)
    bias = degrees_of_freedom / (2 * np.log(2))
    return max(float(bits - bias), 0) / max(counts.sum(), 1)


def cut_points(numbers: Array, classes: Array) -> list[float]:
    """Where the class changes along a number, by Fayyad and Irani's recursive splitting (1993). Both are (cases,)."""
    levels, level_of_case = np.unique(numbers, return_inverse=True)
    class_count = int(classes.max()) + 1
    counts = contingency_table(level_of_case, classes, class_count)
    below = np.vstack([np.zeros(class_count), counts.cumsum(axis=0)])  # (levels + 1, classes): cases under each level

    found: list[float] = []
    intervals = [(0, len(levels))]  # it grows as it is walked, so the widest are split first
    for start, stop in intervals:
        if stop - start < 2 or len(found) == MOST_CUT_POINTS:
            continue
        whole = below[stop] - below[start]  # (classes,)
        lefts = below[start + 1 : stop] - below[start]  # (possible cuts, classes)
        best = int((total_entropy(lefts) + total_entropy(whole - lefts)).argmin())
        if _shortens_description(whole, lefts[best]):
            cut = start + best + 1
            found.append(round_number_between(levels[cut - 1], levels[cut]))
            intervals += [(start, cut), (cut, stop)]
    return sorted(set(found))


def _shortens_description(whole: Array, left: Array) -> bool:
    """The minimum description length test: a split must gain more bits than it takes to describe."""
    parts = np.array([whole, left, whole - left])  # (3, classes)
    bits = total_entropy(parts)
    classes_present = (parts > 0).sum(axis=1)
    gain = bits @ _WHOLE_LESS_PARTS
    # The place of the cut; for each class, whether it is on the left, the right or both; and the codes for the classes.
    place_bits = np.log2(whole.sum() - 1)
    side_bits = classes_present[0] * np.log2(3)
    code_bits_saved = (classes_present * bits / parts.sum(axis=1)) @ _WHOLE_LESS_PARTS
    return gain > place_bits + side_bits - code_bits_saved


def round_number_between(low: float, high: float) -> float:
    """The number with the fewest digits in the middle half of a gap."""
    middle = (low + high) / 2
    for digits in range(1, MOST_DIGITS + 1):
        rounded = float(f"{middle:.{digits}g}")
        if abs(rounded - middle) <= (high - low) / 4:
            return rounded
    return float(low)
