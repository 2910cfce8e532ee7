"""crowd-kit's methods on a file of yes-or-no answers. Prints each one's seconds and probabilities as JSON."""

import json
import sys
import time

import pandas as pd
from crowdkit.aggregation import GLAD, MACE, DawidSkene

answers = pd.read_csv(sys.argv[1]).rename(columns={"examiner": "worker", "item": "task", "response": "label"})
found = {}
for method in (DawidSkene, MACE, GLAD):
    start = time.process_time()
    chances = method().fit_predict_proba(answers[["worker", "task", "label"]])
    found[method.__name__] = time.process_time() - start, (chances[1] / chances.sum(axis=1)).to_dict()
print(json.dumps(found))
