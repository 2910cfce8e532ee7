"""The numbers that the two papers print. They are text, because their decimals say how they were rounded."""

# Robson, Searston, Thompson and Tangen (2024)
EXAMINERS, TRIALS = 44, 24
RATES = {
    "expert": {
        "sensitivity": "77%",
        "specificity": "88%",
        "ppv": "86%",
        "npv": "80%",
        "proportion_correct": "83%",
        "diagnosticity": "6.50",
    },
    "novice": {
        "sensitivity": "70%",
        "specificity": "48%",
        "proportion_correct": "59%",
        "diagnosticity": "1.35",
    },
}
ERRORS_AMONG_NOT_CORRECT = {"same": "56%", "different": "36%"}
INCONCLUSIVE_PPV = "47%"
RESAMPLED_CORRECT = {"expert": "79%", "novice": "57%"}
EASY_TRIALS_THAT_FAKE_AN_EFFECT = {"proportion_correct": 3, "d_prime": 3, "a": 3, "auc": 2}
TRIALS_THAT_WASH_THEM_OUT = {"proportion_correct": 96, "d_prime": 96, "a": 96, "auc": 192}

# Martire, Growns and Navarro (2018). Errors are in points out of 100.
ERROR = {
    "HW Expert": "21",
    "Novice": "26",
    "US HW Expert": "20",
    "Non-US HW Expert": "22",
    "Non-US Novice": "24",
    "US Novice": "28",
}
BEST_EXAMINER, MEDIAN_EXPERT, ALWAYS_FIFTY = "18.5", "20.4", "25"
BAYES_FACTORS = {"expertise": "39", "groups": "300", "groups over main effects": "3.7"}
CONTRASTS = {
    ("calibration", "US"): (-5.4, -3.8),
    ("calibration", "Non-US"): (-1.5, -0.007),
    ("precision", "US"): (-2.3, -1.2),
    ("precision", "Non-US"): (-2.0, -1.0),
}
POOLED_ERROR = {
    "everyone": {"mean": "18.6", "median": "15.7", "hierarchical": "14.7"},
    "experts": {"mean": "16.8", "median": "16.1", "hierarchical": "14.9"},
    "US experts": {"mean": "16.6", "median": "16.4", "hierarchical": "15.1"},
}
