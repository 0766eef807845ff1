"""Where injection's published gain comes from, and what it does under a shift."""
