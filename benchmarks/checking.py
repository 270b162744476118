"""Times `check` on long chains: python benchmarks/checking.py [STEPS]. The figures are processor seconds."""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from common import header, row

import expert
from expert.api.loading import parsed_source

START = "concept c0 is one of a, b, c\nconcept x0 is a number\n"


def word(step: int, *rules: tuple[str, str]) -> str:
    """A concept, with a rule for each condition and value."""
    lines = [f"concept c{step} is one of a, b, c"]
    lines += [f"rule r{step}_{at}: if {test} then c{step} is {value}" for at, (test, value) in enumerate(rules)]
    return "\n".join(lines)


def plain(step: int) -> str:
    last = f"c{step - 1}"
    return word(step, (f"{last} is a", "b"), (f"{last} is b", "c"), (f"{last} is c", "a"))


def with_a_question(step: int) -> str:
    last = f"c{step - 1}"
    rules = [
        (f"{last} is a and q{step} is yes", "b"),
        (f"{last} is not a and q{step} is yes", "c"),
        (f"q{step} is no", "a"),
    ]
    return f"concept q{step} is one of yes, no\n{word(step, *rules)}"


def with_formulas(step: int) -> str:
    """Steps alternate: a number from the last number, and a word from that number and the last word."""
    if step % 2:
        return f"concept x{step} = x{max(step - 2, 0)} * 0.999 + 0.01"
    last = f"c{step - 2}"
    rules = [
        (f"{last} is a and x{step - 1} > 5", "b"),
        (f"{last} is not a and x{step - 1} > 5", "a"),
        (f"x{step - 1} <= 5", "c"),
    ]
    return word(step, *rules)


def with_overlaps(step: int) -> str:
    last = f"c{step - 1}"
    rules = [(f"{last} is a", "b"), (f"q{step} is yes", "a"), (f"q{step} is no", "c")]
    return f"concept q{step} is one of yes, no\n{word(step, *rules)}"


def independent(step: int) -> str:
    return f"concept q{step} is one of yes, no\n" + word(step, (f"q{step} is yes", "a"), (f"q{step} is no", "b"))


SHAPES: dict[str, Callable[[int], str]] = {
    "three rules a step": plain,
    "and a fresh question at every step": with_a_question,
    "formulas and rules in turn": with_formulas,
    "a fresh question and two overlaps at every step": with_overlaps,
    "independent concepts": independent,
}


def main(steps: int) -> None:
    header(f"{steps:,} steps", "check", "of which reading the source", "findings")
    for title, shape in SHAPES.items():
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "chain.kb")
            path.write_text(START + "\n".join(map(shape, range(1, steps + 1))))
            start = time.process_time()
            findings = expert.check(path).findings
            checked = time.process_time()
            parsed_source(path)
            read = time.process_time()
        row(title, f"{checked - start:.1f}", f"{read - checked:.1f}", len(findings))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 2000)
