# A bare `dvc repro` runs this profile. `make book PROFILE=full` runs another.
# Each chapter's own settings are in benchmarks/chapters/<chapter>/params.yaml.
profile: quick

# Your own methods and data, one line each, for every profile. See docs/extending.md.
added:
  discovery:
  queries:
  predictors:
  images:
  datasets:
