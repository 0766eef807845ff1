"""Causal graphs: what is known of them, and their files.

`graph` has `CausalGraph`, and `sources` makes one from whatever a user passes. `hidden` turns
latent nodes into bidirected edges, and gives the DAG that is fitted in their presence.
`identification` finds a way to estimate an effect. Each file format is one module in `formats`.
"""
