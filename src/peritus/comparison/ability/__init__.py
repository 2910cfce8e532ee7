"""A hierarchical ordinal signal-detection model with crossed examiners and items.

On each trial an examiner perceives

    evidence = ± discrimination / 2 + the item's effect + standard logistic noise     (+ for same source)

and answers with the step of the scale that it falls in. The examiner's thresholds are

    caution + exp(−willingness) × the group's thresholds.

Noise need not have the same spread or shape under both truths, so a group's thresholds are measured in each
truth's own logits, and held together only by their prior. With one set for both, fingerprint examiners would
be expected to make eight times the false identifications that they do make.
"""
