"""Our discovery on real tables whose directions are known."""
