title: Medical service capacity of a city
about: Grades a city on five indicators. The cities that it learned from are made up.
cases: cities.csv

scales:
  grade:
    v: {code: 1.5, label: very good}
    g: {code: 0.5, label: good}
    a: {code: -0.5, label: average}
    b: {code: -1.5, label: bad}

concepts:
  beds:
    scale: grade
    question: How well is the city supplied with hospital beds?
  doctors:
    scale: grade
    question: How well is it supplied with doctors?
  medical_staff:
    scale: grade
    question: How well is it supplied with other medical staff?
  outpatient_visits:
    scale: grade
    question: How good is its capacity for outpatient visits?
  mortality:
    scale: grade
    question: How good is its record on mortality?
    help: Few deaths are very good, and many are bad.
  capacity: {scale: grade}

networks:
  rating:
    inputs: [beds, doctors, medical_staff, outpatient_visits, mortality]
    outputs: [capacity]
    hidden: [6]
    rising: [beds, doctors, medical_staff, outpatient_visits, mortality]   # no improvement ever lowers the grade

scenarios:
  - given: {beds: v, doctors: v, medical_staff: v, outpatient_visits: v, mortality: v}
    expect: {capacity: v}
  - given: {beds: b, doctors: b, medical_staff: b, outpatient_visits: b, mortality: b}
    expect: {capacity: b}
