title: One neuron, taught by the delta rule
about: >-
  Five inputs and an output, each +1 or -1, with a few made-up cases. Answer, then `:teach -1` or `:teach 1` to add
  the case, and `:train` to learn it.
cases: cases.csv

scales:
  sign: {-1: -1, 1: 1}

concepts:
  x1: {scale: sign}
  x2: {scale: sign}
  x3: {scale: sign}
  x4: {scale: sign}
  x5: {scale: sign}
  y: {scale: sign, output: single}

networks:
  neuron:
    inputs: [x1, x2, x3, x4, x5]
    outputs: [y]
    activation: tanh
    learn: {method: delta, rate: 0.1, start: [-0.5, 0.5], until_signs: true, iterations: 1000}
