title: Low-carbon rating of an aluminium smelter
about: >-
  A panel weighs twelve indicators, three networks each judge one side of the plant, and their evidence is fused.
  An illustration, not advice: the panel, the ranges and the plants are all made up.
cases: plants.csv

scales:
  mark: {poor: 0, fair: 0.4, good: 0.7, excellent: 1}   # how a qualitative indicator is scored

concepts:
  alumina: {type: number, range: [1900, 2000], unit: kg/t, better: low, question: How much alumina does a tonne take?}
  anode: {type: number, range: [400, 480], unit: kg/t, better: low, question: How much anode carbon does a tonne take?}
  water: {type: number, range: [1, 6], unit: m³/t, better: low, question: How much fresh water does a tonne take?}
  electricity: {type: number, range: [12500, 14500], unit: kWh/t, better: low, question: How much electricity does a tonne take?}
  current_efficiency: {type: number, range: [88, 96], unit: "%", better: high, question: What is the current efficiency?}
  carbon_dioxide: {type: number, range: [3, 18], unit: t/t, better: low, question: How much carbon dioxide does a tonne give off?}
  fluoride: {type: number, range: [0.2, 1.5], unit: kg/t, better: low, question: How much fluoride does a tonne give off?}
  waste_reused: {type: number, range: [20, 100], unit: "%", better: high, question: What share of solid waste is used again?}
  commitment: {scale: mark, question: How is the management's commitment to low carbon?}
  training: {scale: mark, question: How is the staff's training in it?}
  margin: {type: number, range: [-5, 20], unit: "%", better: high, question: What is the profit margin?}
  green_investment: {type: number, range: [0, 6], unit: "%", better: high, question: What share of revenue goes to cutting emissions?}

  # The panel's scores, each from 0 to 1.
  resources: {type: number}
  energy: {type: number}
  emissions: {type: number}
  reuse: {type: number}
  mindset: {type: number}
  finance: {type: number}
  consumption: {type: number}
  environment: {type: number}
  management: {type: number}
  overall: {type: number, label: overall score, tolerance: 0.03}

  grade: {values: [poor, fair, good, excellent], ordered: true}

goals: [grade, overall]

panels:
  assessors:
    experts: {engineer: 0.9, auditor: 0.8, economist: 0.6}   # each one's credibility
    weights:                                                 # each expert's weight, in that order
      resources: {alumina: [0.5, 0.3, 0.5], anode: [0.3, 0.4, 0.35], water: [0.2, 0.3, 0.15]}
      energy: {electricity: [0.4, 0.7, 0.7], current_efficiency: [0.6, 0.3, 0.3]}
      emissions: {carbon_dioxide: [0.4, 0.7, 0.6], fluoride: [0.6, 0.3, 0.4]}
      reuse: {waste_reused: [1, 1, 1]}
      mindset: {commitment: [0.3, 0.7, 0.6], training: [0.7, 0.3, 0.4]}
      finance: {margin: [0.5, 0.2, 0.8], green_investment: [0.5, 0.8, 0.2]}
      consumption: {resources: [0.4, 0.5, 0.4], energy: [0.6, 0.5, 0.6]}
      environment: {emissions: [0.6, 0.6, 0.5], reuse: [0.4, 0.4, 0.5]}
      management: {mindset: [0.6, 0.6, 0.2], finance: [0.4, 0.4, 0.8]}
      overall: {consumption: [0.45, 0.25, 0.3], environment: [0.35, 0.5, 0.25], management: [0.2, 0.25, 0.45]}

# The networks see only weighted sums, so training cannot undo the panel's weights.
networks:
  by_consumption: {inputs: [resources, energy], outputs: [grade], rising: [resources, energy], hidden: [4]}
  by_environment: {inputs: [emissions, reuse], outputs: [grade], rising: [emissions, reuse], hidden: [4]}
  by_management: {inputs: [mindset, finance], outputs: [grade], rising: [mindset, finance], hidden: [4]}

fusions:
  rating:
    concludes: grade
    # Each network is as credible as its side of the plant is weighty to the panel.
    sources: {by_consumption: consumption, by_environment: environment, by_management: management}
