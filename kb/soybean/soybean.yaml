title: Soybean disease adviser
about: >-
  Diagnoses 19 diseases from 683 real cases, collected and labelled by R. S. Michalski and R. L. Chilausky
  (UCI Machine Learning Repository, "Soybean (Large)").

# The cases are not shipped. To rebuild the trained file from them:
#   expert train kb/soybean/soybean.yaml "$EXPERT_DATA/data/soybean.csv" -o kb/soybean/soybean.kbz

concepts:
  date:
    question: In which month did you find the disease?
    label: the month
    values: [april, may, june, july, august, september, october]
  plant_stand:
    question: How dense is the stand of plants?
    label: the stand
    values: {normal: , lt-normal: thinner than normal}
  precip:
    question: How much rain has there been?
    label: rainfall
    values: &level {lt-norm: below normal, norm: normal, gt-norm: above normal}
  temp:
    question: How warm has it been?
    label: temperature
    values: *level
  hail:
    question: Has there been hail?
    values: ["yes", "no"]
  crop_hist:
    question: What grew in this field before?
    label: crop history
    values:
      diff-lst-year: another crop last year
      same-lst-yr: soybeans last year
      same-lst-two-yrs: soybeans for two years
      same-lst-sev-yrs: soybeans for several years
  area_damaged:
    question: Where in the field is the damage?
    label: the damaged area
    values: {scattered: , low-areas: low ground, upper-areas: high ground, whole-field: the whole field}
  severity:
    question: How severe is the damage?
    values: {minor: , pot-severe: potentially severe, severe: }
  seed_tmt:
    question: How was the seed treated?
    label: seed treatment
    values: [none, fungicide, other]
  germination:
    question: How much of the seed germinated?
    values: {90-100: 90% or more, 80-89: 80 to 89%, lt-80: under 80%}
  plant_growth:
    question: How are the plants growing?
    values: &look {norm: normal, abnorm: abnormal}
  leaves:
    question: How do the leaves look?
    label: the foliage
    values: *look
  leafspots_halo:
    question: Are there leaf spots, and have they yellow halos?
    label: leaf spotting
    values: {absent: , yellow-halos: with yellow halos, no-yellow-halos: without yellow halos}
  leafspots_marg:
    question: Do the margins of the leaf spots look water-soaked?
    label: the spots' margin
    values: {w-s-marg: water-soaked, no-w-s-marg: dry, dna: not applicable}
  leafspot_size:
    question: How large are the leaf spots?
    label: leaf spot size
    values: {lt-1/8: under 1/8 inch, gt-1/8: over 1/8 inch, dna: not applicable}
  leaf_shread:
    question: Are the leaves shredded?
    label: leaf shredding
    values: &seen {absent: {also: ["no"]}, present: {also: ["yes"]}}
  leaf_malf:
    question: Are the leaves malformed?
    label: leaf malformation
    values: *seen
  leaf_mild:
    question: Is there mildew on the leaves?
    label: leaf mildew
    values: {absent: {also: ["no"]}, upper-surf: on the upper side, lower-surf: on the underside}
  stem:
    question: How does the stem look?
    label: the stem
    values: *look
  lodging:
    question: Have the plants lodged (fallen over)?
    values: ["yes", "no"]
  stem_cankers:
    question: Are there cankers on the stem, and where?
    label: stem canker
    values:
      absent: {also: ["no"]}
      below-soil: below the soil
      above-soil: just above the soil
      above-sec-nde: above the second node
  canker_lesion:
    question: What colour are the cankers or lesions on the stem?
    label: lesion colour
    values: {brown: , dk-brown-blk: dark brown or black, tan: , dna: not applicable}
  fruiting_bodies:
    question: Are there fungal fruiting bodies on the stem?
    label: fungal fruiting
    values: *seen
  external_decay:
    question: Is the outside of the stem decayed?
    label: outer decay
    values: {absent: {also: ["no"]}, firm-and-dry: firm and dry, watery: }
  mycelium:
    question: Are there threads of fungus on the stem?
    values: *seen
  int_discolor:
    question: Is the inside of the stem discoloured?
    label: inner discolouring
    values: {none: {also: ["no"]}, brown: , black: }
  sclerotia:
    question: Are there sclerotia (small hard black bodies) in or on the stem?
    values: *seen
  fruit_pods:
    question: How do the pods look?
    label: the pods' state
    values: {norm: normal, diseased: , few-present: few pods, dna: not applicable}
  fruit_spots:
    question: Are there spots on the pods?
    label: pod spotting
    values:
      absent: {also: ["no"]}
      colored: coloured
      brown-w/blk-specks: brown with black specks
      dna: not applicable
  seed:
    question: How do the seeds look?
    label: the seed
    values: *look
  mold_growth:
    question: Is there mould on the seeds?
    label: seed mould
    values: *seen
  seed_discolor:
    question: Are the seeds discoloured?
    label: seed discolouring
    values: *seen
  seed_size:
    question: How large are the seeds?
    values: {norm: normal, lt-norm: smaller than normal}
  shriveling:
    question: Are the seeds shrivelled?
    label: shrivelling
    values: *seen
  roots:
    question: How do the roots look?
    label: the roots' state
    values: {norm: normal, rotted: , galls-cysts: galls or cysts}
  disease:
    values:
      diaporthe-stem-canker: Diaporthe stem canker
      charcoal-rot: charcoal rot
      rhizoctonia-root-rot: Rhizoctonia root rot
      phytophthora-rot: Phytophthora rot
      brown-stem-rot: brown stem rot
      powdery-mildew: powdery mildew
      downy-mildew: downy mildew
      brown-spot: brown spot
      bacterial-blight: bacterial blight
      bacterial-pustule: bacterial pustule
      purple-seed-stain: purple seed stain
      anthracnose:
      phyllosticta-leaf-spot: Phyllosticta leaf spot
      alternarialeaf-spot: Alternaria leaf spot
      frog-eye-leaf-spot: frog-eye leaf spot
      diaporthe-pod-&-stem-blight: Diaporthe pod and stem blight
      cyst-nematode: cyst nematode
      2-4-d-injury: injury by 2,4-D
      herbicide-injury: herbicide injury

networks:
  diagnosis:
    inputs:
      [date, plant_stand, precip, temp, hail, crop_hist, area_damaged, severity, seed_tmt, germination,
       plant_growth, leaves, leafspots_halo, leafspots_marg, leafspot_size, leaf_shread, leaf_malf, leaf_mild,
       stem, lodging, stem_cankers, canker_lesion, fruiting_bodies, external_decay, mycelium, int_discolor,
       sclerotia, fruit_pods, fruit_spots, seed, mold_growth, seed_discolor, seed_size, shriveling, roots]
    outputs: [disease]
