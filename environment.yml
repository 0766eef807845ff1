# micromamba create -f environment.yml && micromamba activate pc-engine && dvc repro
name: pc-engine
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pytorch-cpu>=2.6
  - torchvision
  - numba>=0.61.2
  - numpy>=2.2
  - scipy>=1.15
  - pandas>=3
  - networkx>=3.4
  - scikit-learn>=1.6
  - dvc=3.67
  - pip
  - pip:
      - --editable .[book,dev]
