"""Our discovery beside its rivals."""
