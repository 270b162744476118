title: Troubleshooting a centrifugal pump
about: Finds a pump's fault from a table of profiles, with no cases. The table is made up, and is no guide to a real pump.

concepts:
  noise:
    question: What does the pump sound like?
    values: [gravel, whine, knock, normal]
  flow:
    question: How is the flow?
    values: [low, none, surging, normal]
  vibration:
    label: heavy vibration
    question: Does it vibrate more than usual?
    values: [yes, no]
  leak:
    label: shaft leak
    question: Is liquid dripping where the shaft enters the casing?
    values: [yes, no]
  bubbles:
    label: air in the discharge
    question: Are there bubbles in the discharge?
    values: [yes, no]
  suction:
    label: suction pressure
    question: What does the suction gauge read?
    values: [low, normal]
  current:
    label: motor current
    question: How is the motor's current, beside its usual reading?
    values: [high, low, normal]
  temperature:
    label: bearing temperature
    question: How hot is the bearing housing?
    type: number
    range: [0, 200]
    unit: °C
  hours:
    label: running time
    question: How many hours has it run since its last overhaul?
    type: number
    range: [0, 100000]
    unit: hours
  recent_work:
    label: recent work
    question: Was the pump or its pipework worked on in the last month?
    values: [yes, no]
  fault:
    values:
      cavitation: {advice: "Raise the level on the suction side, or throttle the discharge."}
      worn bearing: {advice: "Replace the bearing, and check its lubricant."}
      failed seal: {advice: Isolate the pump and replace the shaft seal.}
      misalignment: {advice: Align the pump with its motor.}
      blocked strainer: {advice: Isolate the pump and clean the suction strainer.}
      air leak: {advice: Tighten or reseal the joints of the suction line.}
      worn impeller: {advice: Measure the impeller's clearance and replace what is worn.}
      lost prime: {advice: "Stop the pump, prime it, and check the foot valve."}

networks:
  diagnosis:
    inputs: [noise, flow, vibration, leak, bubbles, suction, current, temperature, hours, recent_work]
    outputs: [fault]
    profiles: profiles.csv

scenarios:
  - name: a hot, whining pump
    given: {noise: whine, temperature: 95}
    expect: {fault: worn bearing}
  - name: a starved pump
    given: {noise: normal, flow: low, suction: low}
    expect: {fault: blocked strainer}
