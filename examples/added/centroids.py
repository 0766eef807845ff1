"""An image model: the label whose mean image is nearest."""

import numpy as np
from scipy.spatial.distance import cdist


def classify(images, labels, unlabelled, **_):
    means = [images[labels == label].mean(axis=0) for label in np.unique(labels)]
    return {"labels": cdist(unlabelled, means).argmin(axis=1)}
