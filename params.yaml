added:
