"""Does adjusting for a confounder remove its bias? A small chapter to copy."""
