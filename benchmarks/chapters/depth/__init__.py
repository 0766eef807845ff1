"""What the engine's options do: descent on the errors, learned precisions, and bfloat16."""

ERRORS, VALUES, BACKPROPAGATION = "On the errors", "On the values", "Back-propagation"
# A run has settled once its energy is within this share of the least.
SETTLED = 0.001
