"""The report: one page that needs nothing else, for someone who must decide."""
