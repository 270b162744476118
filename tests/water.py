"""A well's inspection, for the tests of partly known answers. It is small enough to work by hand."""

SOURCE = """
scales: {points: {"no": 0, "yes": 2}}
concepts:
  lead: {type: number, range: [0, 1], unit: mg/L}
  nitrate: {type: number, range: [0, 200], unit: mg/L}
  look: {values: {c: clear, h: hazy, m: muddy}}
  latrine: {scale: points}
  nitrate_points: {type: number, whole: true}
  score: {formula: latrine + nitrate_points}
  action: {values: [drink, boil, filter, close], otherwise: drink}
goals: [action, score]
rules:
  high: if nitrate >= 50 then nitrate_points is 1
  low: if nitrate < 50 then nitrate_points is 0
  leaded: if lead >= 0.01 then action is close
  risky: if score >= 2 then action is boil
  cloudy: if look is not c then action is filter
"""

# The score is 2 + (0 or 1), so `risky` holds. `cloudy` holds too, and comes next.
CASE = {"lead": "<0.01", "nitrate": "40 to 60", "look": "h or m", "latrine": "yes"}

# `<0.005` is a laboratory's limit. The pipes are to blame just where there is much lead.
SAMPLES = [
    {"lead": lead, "look": look, "cause": cause}
    for cause, leads in (("none", ["<0.005", 0.006, 0.007, 0.008]), ("pipes", [0.04, 0.05, 0.06, ">0.07"]))
    for lead in leads
    for look in ("c", "h", "m", "h or m")
]
