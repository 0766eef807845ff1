format: 1
tiers:
- [größe & co, =SUM(A1)]
- [a"b\]
forbid:
- ['007', 'no']
require:
- [a"b\, total]
no_causes: [lone one]
no_effects: [total]
complete: true
