"""Tables, from files as people save them.

Text goes through four steps. `text` finds the separator and quote mark, `grid` holds the cells,
`layout` finds the header and the closing notes, and `cells` gives each column its type. On the way,
`matrices` refuses covariances, `totals` finds sums among the rows, and `ragged` slipped cells.
"""
