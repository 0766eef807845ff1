"""The default solver: each mechanism is a regression, whose form held-out rows choose."""
