"""For each kind of method that several chapters run: its trial, its checks and its row."""
