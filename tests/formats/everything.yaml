# Every kind of step. Its cases are made up by tests/formats/make.py.
title: Every kind of step
about: "Text with \"quotes\", a # sign and\na line break."
goals: [triage, tests, dose, urgency, flag]

scales:
  level: {low: -1, middle: 0, high: {code: 1, label: very high}}

concepts:
  age: {type: number, range: [0, 120], whole: true, unit: years, change: never, also: [years old]}
  pulse: {type: number, required: true, cost: 2, help: At rest.}
  pain: {scale: level, question: "How bad, all told?", change: down}
  symptoms: {values: [fever, rash, cough], several: true}
  itch: {values: ["yes", "no"], ask_if: symptoms has rash}
  stage: {of: age, bands: {child: 18, adult: "<= 65", senior: }}
  strain: {formula: "pulse / max(220 - age, 1)"}
  burden: {type: number}
  dose: {type: number, tolerance: 5}
  urgency: {scale: level, output: single}
  triage:
    values: {rest: {label: Rest at home, advice: Come back if it lasts.}, visit: {also: [gp]}, emergency: }
    ordered: true
    mistakes: {rest: {emergency: 5}}
  tests: {values: [blood, x_ray], several: true}
  flag: {values: [up, down], otherwise: down}

panels:
  board:
    experts: {first: 0.9, second: 0.6}
    weights: {burden: {age: [0.3, 0.6], pain: [0.7, 0.4]}}

networks:
  vitals: {inputs: [pulse, burden], outputs: [triage], hidden: [2], rising: [pulse]}
  signs:
    inputs: [symptoms, itch, stage]
    outputs: [triage]
    learn: {method: backprop, rate: 0.3, iterations: 20, batch: all}
    theory: [if symptoms has fever and stage is child then worry, if worry then triage is visit]
  dosing: {inputs: [triage, strain], outputs: [dose], hidden: [3]}
  typed:
    inputs: [pain, age]
    outputs: [urgency]
    hidden: [[alarm]]
    activation: [tanh, linear]
    thresholds: [learned, 0]
    connect: {alarm: [age], urgency: [alarm, pain]}
    weights: [{matrix: [[0, 0.02]], thresholds: [1]}, {matrix: [[0.8, 0, 0.5]]}]

fusions:
  both: {concludes: triage, sources: {vitals: learned, signs: 0.7}, rule: yager}

rules:
  infant:
    rule: if symptoms has rash and age < 1 then triage is emergency and tests has blood
    because: It may be sepsis.
  blind: if symptoms has rash and age is unknown then triage is not rest
  chest: if symptoms has cough then tests has x_ray with 0.7 and tests has blood with 0.3
  raised: if at least 2 of (pain is high, pulse > 120, stage is senior) then flag is up
  child: if stage is child then dose is age * 2

scenarios:
  - name: an infant with a rash
    given: {symptoms: [rash], age: 0, pulse: 130}
    expect: {triage: emergency}
