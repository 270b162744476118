"""A pump's troubleshooter, for the tests of the prompt and the page."""

CONCEPTS = """
title: Pumps
concepts:
  noise: {values: [gravel, whine, quiet]}
  leak: {values: ["yes", "no"], blank: "no"}
  fault: {values: {cavitation: cavitation, bearing: worn bearing, seal: <b>seal</b>}}
"""

# Gravel points to cavitation, whatever the leak. The leak then decides what comes second.
SOURCE = f"""{CONCEPTS}
rules:
  gravel: if noise is gravel then fault is cavitation with 0.9
  whine: if noise is whine then fault is bearing with 0.9
  worn: if noise is not quiet then fault is bearing with 0.4
  wet: if leak is yes then fault is seal with 0.6
  old: if noise is not quiet then fault is seal with 0.1
"""

THEORY = f"""{CONCEPTS}
networks:
  diagnosis:
    inputs: [noise, leak]
    outputs: [fault]
    theory:
      - if noise is gravel then fault is cavitation
      - if leak is yes then fault is seal
"""

PROFILED = CONCEPTS + "networks: {diagnosis: {inputs: [noise, leak], outputs: [fault], profiles: profiles.csv}}\n"
PROFILES = "fault,noise=gravel,noise=whine,leak\ncavitation,usually,,\nbearing,,usually,\nseal,,,always\n"
