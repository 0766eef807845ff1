"""The command `pc-engine`."""
