title: Planning an anaesthetic
about: >-
  One network grades the patient's physical status, later ones propose techniques and drugs, and firm rules veto what
  is contraindicated. An illustration, not medical advice: every patient that it learned from is made up.
cases: patients.csv

concepts:
  age: {type: number, range: [0, 120], unit: years, change: never, question: How old is the patient?}
  disease:
    values:
      none:
      mild: mild and controlled
      severe: severe
      threatening: a constant threat to life
      moribund: not expected to survive without surgery
    ordered: true
    change: never
    question: How grave is the patient's systemic disease?
  exercise:
    values: {good: climbs two flights, limited: climbs one flight, poor: breathless at rest}
    ordered: true
    question: How well does the patient bear exercise?
  pressure: {type: number, range: [40, 260], unit: mmHg, label: systolic pressure, question: What is the systolic blood pressure?}
  site:
    values: {upper: head or chest, abdomen: abdomen, lower: pelvis or leg, arm: arm}
    change: never
    question: Where is the operation?
  duration: {type: number, range: [5, 720], unit: minutes, question: How long will it take?}
  history:
    values:
      hyperthermia: malignant hyperthermia
      anticoagulants: takes anticoagulants
      asthma: asthma
      hyperkalaemia: high potassium
    several: true
    change: never
    question: Which of these does the patient have?

  status: {values: [I, II, III, IV, V], ordered: true, label: physical status}
  technique: {values: [general, spinal, nerve_block, sedation], several: true, at_least: 1}
  drugs: {values: [propofol, etomidate, sevoflurane, suxamethonium, rocuronium, bupivacaine, midazolam], several: true, at_least: 1}

networks:
  physical: {inputs: [age, disease, exercise, pressure], outputs: [status], rising: [disease, exercise]}
  approach: {inputs: [status, site, duration, history], outputs: [technique], hidden: [16]}
  medication: {inputs: [status, technique, duration, pressure, history], outputs: [drugs], hidden: [16]}

rules:
  hyperthermia:
    rule: if history has hyperthermia then drugs lacks sevoflurane and drugs lacks suxamethonium
    because: Both can set off malignant hyperthermia.
  potassium:
    rule: if history has hyperkalaemia then drugs lacks suxamethonium
    because: It raises potassium further.
  bleeding:
    rule: if history has anticoagulants then technique lacks spinal
    because: A bleed in the spinal canal can paralyse.
  shock:
    rule: if pressure < 90 then technique lacks spinal
    because: A spinal block lowers the blood pressure further.

scenarios:
  - name: a fit adult with a broken ankle, on anticoagulants
    given: {age: 35, disease: none, exercise: good, pressure: 125, site: lower, duration: 60, history: [anticoagulants]}
    expect: {status: I, technique: [general]}
