"""A hierarchical ordinal signal-detection model with crossed examiners and items.

On each trial an examiner perceives

    evidence = ± discrimination / 2 + the item's effect + standard logistic noise     (+ for same source)

and answers with the step of the scale that it falls in. The examiner's thresholds are

    caution + exp(−willingness) × the group's thresholds.
"""
