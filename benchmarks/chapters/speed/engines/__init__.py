"""The speed benchmark: the same training, in our engine, in plain autograd and in pcx.

Each engine is a module that runs as a process of its own, because pcx needs its own environment.
"""
