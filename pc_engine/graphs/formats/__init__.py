"""Graph files. Each format is a module with `read(text)` and `write(graph)`, listed here.

Its `SUFFIXES` name a file to write, and its `SIGNATURE` recognises the text of one to read.
"""

from . import dagitty, dot, edge_table, gml, graphml, tetrad

FORMATS = (graphml, gml, dot, dagitty, tetrad, edge_table)
