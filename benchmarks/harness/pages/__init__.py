"""What the notebooks draw with: prose, tables, figures and verdicts in one style."""
