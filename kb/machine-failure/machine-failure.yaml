title: When will the machine next fail?
about: Sorts a machine by the time to its next failure, from four standardised factors. Its log is made up.
cases: cases.csv

concepts:
  fac1: {type: number, label: vibration, question: "What is the vibration factor, in standard deviations?"}
  fac2: {type: number, label: temperature, question: "What is the temperature factor, in standard deviations?"}
  fac3: {type: number, label: oil pressure, question: "What is the oil pressure factor, in standard deviations?"}
  fac4: {type: number, label: load, question: "What is the load factor, in standard deviations?"}
  window:
    label: next failure
    values:
      A: {label: within 3 days, advice: Stop it for repair now.}
      B: {label: in 4 to 15 days, advice: Plan a repair.}
      C: {label: after 15 days}

networks:
  forecast:
    inputs: [fac1, fac2, fac3, fac4]
    outputs: [window]
    hidden: [4]
    activation: sigmoid
    learn: {method: backprop, rate: 0.2, momentum: 0.2, iterations: 50}
