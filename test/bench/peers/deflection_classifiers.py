"""The paper's four classical classifiers, with its Table 4 settings. Reads folds as JSON, and prints accuracies."""
import json
import sys

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

CLASSIFIERS = {
    "Random forest": RandomForestClassifier(150, criterion="gini", random_state=1),
    "SVM": SVC(kernel="rbf", gamma=10, C=10),
    "k-NN": KNeighborsClassifier(6, metric="euclidean"),
    "Decision tree": DecisionTreeClassifier(criterion="entropy", random_state=1),
}


def arrays(examples):
    return np.array([window for window, _ in examples]), np.array([label for _, label in examples])


fold = json.load(sys.stdin)
training, test = arrays(fold["training"]), arrays(fold["test"])
print(json.dumps({name: model.fit(*training).score(*test) for name, model in CLASSIFIERS.items()}))
