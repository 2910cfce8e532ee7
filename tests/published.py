"""How to read each published trial-level study in ../shared/data."""

OPTIONS = {
    "martire2018.csv": {
        "examiner": "Participant",
        "item": "Feature",
        "response": "est",
        "truth": "true",
        "group": "Condition",
    },
    "ulery2011.csv": {
        "examiner": "Examiner_ID",
        "item": "Pair_ID",
        "truth": "Mating",
        "response": "Compare_Value",
        "scale": "Exclusion,Inconclusive,Individualization",
        "no_value": "NA",
    },
    "hicklin2022_handwriting.csv": {
        "examiner": "Participant (AnonID)",
        "item": "QKRset",
        "truth": "Mating",
        "response": "Conclusion",
        "scale": "NotWritten,ProbNot,NoConc,ProbWritten,Written",
    },
    "lindsay2014.csv": {
        "examiner": "Subj_idx",
        "truth": "Stimulus",
        "same": "1",
        "response": "Raw_Response",
        "scale": "1..6",
        "group": "Condition",
    },
    "vandyke.csv": {
        "examiner": "reader",
        "item": "case",
        "truth": "truth",
        "response": "rating",
        "scale": "1..5",
        "group": "treatment",
    },
    "lago2022_answers.csv": {
        "examiner": "subj_id",
        "item": "img_id",
        "response": "likert",
        "scale": "1..7",
        "missing": "-1",
        "key": "lago2022_key.csv",
        "truth": "synthetic",
        "same": "1",
        "where": "ds!=Control",
    },
    "coins_symmetric.csv": {},
    "knowledge_1.csv": {},
    "knowledge_3.csv": {},
}


def options_for(shared, name, **changes):
    options = OPTIONS[name] | changes
    return options | ({"key": str(shared / "data" / options["key"])} if "key" in options else {})


def load_published(shared, name, **changes):
    import peritus

    return peritus.load(shared / "data" / name, **options_for(shared, name, **changes))


def arguments_for(shared, name, **changes):
    """The file and its flags, for the command line."""
    options = options_for(shared, name, **changes)
    return [str(shared / "data" / name), *(f"--{k.replace('_', '-')}={v}" for k, v in options.items())]
