"""From a question to an estimate, with its interval and its notes."""
