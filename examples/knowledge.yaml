tiers:
  - [age, sex, smoker]
  - [severity]
  - [dose]
  - [recovery, nausea]
  - [visits]
