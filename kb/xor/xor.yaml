title: Exclusive or
about: The smallest network that needs a hidden layer, with its weights typed in. z is near 1 when x1 and x2 differ.

scales:
  bit: {0: 0, 1: 1}

concepts:
  x1: {scale: bit, question: "What is the first bit, x1?"}
  x2: {scale: bit, question: "What is the second bit, x2?"}
  z: {type: number, range: [0, 1]}

networks:
  xor:
    inputs: [x1, x2]
    outputs: [z]
    activation: sigmoid
    weights:
      - {matrix: [[5.24, 5.23], [6.68, 6.64]], thresholds: [8.01, 2.98]}
      - {matrix: [[-10, 10]], thresholds: [4.79]}
