"""A tabular predictor: the nearest rows."""

from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor


def estimator(classify, seed):
    return KNeighborsClassifier() if classify else KNeighborsRegressor()
