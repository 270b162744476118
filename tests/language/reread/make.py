"""Wrote the files beside it, under the release of format 1. Their sources now read otherwise."""

import itertools
import json
from pathlib import Path

import expert

SOURCES = {
    "yaml": """\
concepts:
  air: {values: [冷，湿, 干, null], label: null}
  长，宽: {type: number}
  room:
    values:
      - bay #2
      - hall
  half: {formula: 长，宽/2}
  guess: {values: [stay, go]}
  goal: {values: [好，很好, null], otherwise: null}
networks:
  n:
    inputs: [air, room]
    outputs: [guess]
    theory:
      - if air is 冷，湿 and room is bay then 阴，暗
      - if 阴，暗 then guess is stay
      - if not 阴，暗 then guess is go
rules:
  r: if air in (冷，湿, null) and half > 1 then goal is 好，很好
""",
    "kb": """\
concept air is one of 冷，湿, 干, null
concept 长，宽 is a number
concept room is one of hall, bay#2
concept guess is one of stay, go
concept goal is one of 好，很好, null
  otherwise null
network n concludes guess from air, room
  theory if air is 冷，湿 and room is bay then 阴，暗
  theory if at least 1 of (阴，暗) then guess is stay
  theory if not 阴，暗 then guess is go
rule r: if air in (冷，湿, null) and 长，宽-1 > 1 then goal is 好，很好
""",
}

if __name__ == "__main__":
    for name, source in SOURCES.items():
        kb = expert.loads(source)
        kb.save(Path(__file__).with_name(f"{name}.kbz"))
        rows = itertools.product(["冷，湿", "干", "null"], ["bay", "hall"], [1, 3])
        asked = [dict(zip(["air", "room", "长，宽"], row)) for row in rows]
        cases = [[each, {goal: verdict.value for goal, verdict in kb.decide(each).items()}] for each in asked]
        recorded = json.dumps({"fingerprint": kb.fingerprint, "cases": cases}, ensure_ascii=False)
        Path(__file__).with_name(f"{name}.json").write_text(recorded + "\n", encoding="utf-8")
