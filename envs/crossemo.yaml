# For --software-deployment-method conda.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
