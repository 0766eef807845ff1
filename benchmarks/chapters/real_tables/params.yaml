paper: &paper
  reduced: false
  limit: 600
  # One in every so many of the Tübingen pairs, and the count of simulated ones.
  every: 1
  simulated: 200
  # Nothing is tuned on these data. A rival has the options that won on the leaderboard's messy
  # tables. Only a method that is marked `as_read` takes labels; the others get their codes.
  methods: &methods
    pc-engine: &ours {adapter: order_search, as_read: true, interventions: true}
    No assumptions:
      {<<: *ours, options: {method: order, assumptions: []}, only: [tiers, Sachs]}
    FLOP:
      {adapter: flop, options: {restarts: 50, penalty: 1.5, columns: ranks}, only: [tiers, Sachs]}
    DirectLiNGAM:
      {adapter: direct_lingam, options: {threshold: 0.1, columns: standardised},
       only: &real [tiers, pairs, Sachs]}
    CAM: &cam {adapter: cam, options: {columns: ranks}, only: *real}
    "CAM, no ranks": {adapter: cam, options: {columns: standardised}, only: *real}
    SCORE:
      {adapter: score, only: [tiers, Sachs],
       options: {normalize_var: false, alpha: 1.0e-12, knots: 5, columns: standardised}}
    Empty graph: &empty {adapter: empty, only: [Sachs]}

full: *paper

quick:
  reduced: true
  limit: 120
  every: 4
  simulated: 10
  methods:
    pc-engine: *ours
    CAM: *cam
    Empty graph: *empty
