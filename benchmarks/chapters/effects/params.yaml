takes: {queries: methods}

paper: &paper
  reduced: false
  limit: 1800
  controls: [experimental, CPS, PSID]
  ihdp: 10
  tunnel_rows: 10000
  coverage: {links: [linear, non-linear], sets: 200, rows: 1000}
  methods:
    pc-engine: {adapter: causal_model}
    DoWhy: {adapter: dowhy_gcm}
    DoWhy, more models: {adapter: dowhy_gcm, options: {quality: BETTER}, only: [IHDP]}
    One regression: {adapter: least_squares}
  baselines: {A regression for each arm: arms, Raw difference: raw}

full: *paper

quick:
  <<: *paper
  reduced: true
  limit: 300
  ihdp: 3
  tunnel_rows: 2000
  coverage: {links: [linear, non-linear], sets: 8, rows: 500}
  methods: {pc-engine: {adapter: causal_model}, One regression: {adapter: least_squares}}
