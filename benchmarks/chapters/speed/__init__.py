"""Our times beside the rivals'."""

AUTOGRAD, PCX, BFLOAT16 = "autograd", "pcx", "pc-engine, bfloat16"
# Adam divides by the gradient's size, so rounding in a tiny gradient shows in the update.
SAME_UPDATE = 0.01
# bfloat16 has 8 bits, so the signs of more of the tiny gradients differ.
SAME_IN_BFLOAT16 = 0.1
