"""What lir makes of the ratios in an .npz file, as JSON. It runs in any Python that has lir."""

import json
import sys
import time

import numpy as np
from lir.algorithms.isotonic_regression import IsotonicCalibrator
from lir.data.models import LLRData
from lir.metrics import cllr, cllr_min
from lir.plotting import tippett
from lir.plotting.expected_calibration_error import calculate_ece
from matplotlib.figure import Figure


def figures(ratios, same, odds):
    data, priors = LLRData(features=ratios, labels=same), 1 / (1 + 10**-odds)
    return {
        "cllr": cllr(data),
        "cllr_min": cllr_min(data),
        "as_given": calculate_ece(10**ratios, same, priors).tolist(),
        "calibrated": calculate_ece(
            10 ** IsotonicCalibrator().fit_transform(ratios, same), same, priors
        ).tolist(),
    }


if __name__ == "__main__":
    ratios, same, odds = np.load(sys.argv[1]).values()
    times = []
    for _ in range(3):
        start, found = time.process_time(), figures(ratios, same, odds)
        times.append(time.process_time() - start)
    if np.isfinite(ratios).all():
        axes = Figure().subplots()
        tippett(LLRData(features=ratios, labels=same), ax=axes)
        found |= {
            truth: axes.lines[at].get_xydata().tolist() for at, truth in enumerate(("same", "different"))
        }
    print(json.dumps(found | {"seconds": min(times)}))
