"""Tables, from files as people save them.

Text goes through four steps. `text` finds the separator and quote mark, `grid` holds the cells,
`layout` finds the header, notes and totals, and `cells` gives each column its type.
"""
