# What a bare `snakemake` runs. The speech is synthetic, so the numbers say nothing about people.

corpora:
  studio: {recipe: demo_studio}
  stage: {recipe: demo_stage}
  phone: {recipe: demo_phone}
  car: {recipe: demo_car}
  children: {recipe: demo_children}
  office: {recipe: demo_office}
  radio: {recipe: demo_radio}
  home: {recipe: demo_home}

experiments:
  paper:
    study: cross_corpus
    corpora: [studio, stage, phone, car, children, office, radio, home]
