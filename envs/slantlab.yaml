channels:
  - conda-forge
  - nodefaults
