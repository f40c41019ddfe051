channels:
  - conda-forge
dependencies:
  - ruff
  - mypy
