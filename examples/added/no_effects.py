"""A query method: nothing affects anything."""


class Model:
    def __init__(self, table):
        self.table = table

    def sample(self, rows, *, do=None, seed):
        return self.table.sample(rows, replace=True, random_state=seed).assign(**do or {})

    def abduce(self, table):
        return table

    def counterfactual(self, table, do):
        return table.assign(**do)


def fit(graph, tables, seeds, **_):
    return [Model(table) for table in tables]
