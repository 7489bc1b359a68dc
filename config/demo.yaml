# What a bare `snakemake` runs. The speech is synthetic, so the numbers say nothing about people.

results: demo/results
cache: demo/cache

corpora:
  studio: {recipe: demo_studio}
  stage: {recipe: demo_stage}
  phone: {recipe: demo_phone}
  car: {recipe: demo_car}
  children: {recipe: demo_children}
  office: {recipe: demo_office}
  radio: {recipe: demo_radio}
  home: {recipe: demo_home}
  couples: {recipe: demo_couples}
  improv: {recipe: demo_improv}

experiments:
  paper:
    study: cross_corpus
    corpora: [studio, stage, phone, car, children, office, radio, home]
  fused:
    study: fusion
    corpora: [couples, improv]
    # Smaller than the paper's settings, to suit a few minutes of speech and keep the demo quick.
    percents: [25, 50, 100]
    mixture: {components: 16}
