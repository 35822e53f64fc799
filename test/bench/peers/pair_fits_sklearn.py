"""Fits every pair of columns with scikit-learn. Reads a JSON request on standard input and writes JSON."""

import json
import sys
import time
import warnings
from itertools import combinations

import numpy as np
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits


def fit_all(columns, settings):
    labels = np.repeat([0, 1], columns.shape[1] // 2)
    pairs = [np.column_stack(pair) for pair in combinations(columns, 2)]
    started = time.process_time()
    models = [LogisticRegression(**settings).fit(points, labels) for points in pairs]
    seconds = time.process_time() - started
    fits = [
        {"weights": model.coef_[0].tolist(), "intercept": model.intercept_[0], "accuracy": model.score(points, labels)}
        for model, points in zip(models, pairs)
    ]
    return {"seconds": seconds, "fits": fits}


request = json.load(sys.stdin)
warnings.simplefilter("ignore", ConvergenceWarning)
# Its input checks are turned off and its scoring is not timed, so that it runs at its best.
with threadpool_limits(1), config_context(assume_finite=True, skip_parameter_validation=True):
    json.dump([fit_all(np.array(request["columns"]), settings) for settings in request["runs"]], sys.stdout)
