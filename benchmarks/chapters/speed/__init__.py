"""Our times beside the rivals'."""

AUTOGRAD, PCX = "autograd", "pcx"
# Adam divides by the gradient's size, so rounding in a tiny gradient shows in the update.
SAME_UPDATE = 0.01
