"""Fit pystreed's optimal tree of depth 3 on a saved 0/1 table, and print its errors and time."""

import json
import sys
import time

import numpy as np
from pystreed import STreeDClassifier

table = np.load(sys.argv[1])
start = time.perf_counter()
tree = STreeDClassifier(max_depth=3).fit(table["X"], table["y"])
spent = time.perf_counter() - start
print(json.dumps([int((tree.predict(table["X"]) != table["y"]).sum()), spent]))
