"""What is said of the bank."""

import polars as pl

from peritus.phrases import counted, listed
from peritus.result import Caution

BANK_METHOD = (
    "Items' difficulties, in log odds for a typical examiner, came from a model with crossed random effects "
    "of examiners and items, and their intervals from the likelihood. An item was flagged where at least "
    "three quarters of the decisions of the better half of its examiners were against its recorded truth, "
    "beyond chance, and the weaker half were not clearly more so."
)


def bank_cautions(items: pl.DataFrame, fate: str = "They are scored as recorded.") -> tuple[Caution, ...]:
    """`items` is the bank, and `fate` says what the analysis did with those that are flagged."""
    flagged = items.filter("flagged")
    if flagged.is_empty():
        return ()
    names = [
        f"{item} ({against:.0f} of the best {better:,})"
        for item, against, better in flagged.select("item", "better_against", "better_examiners").rows()
    ]
    message = (
        f"Examiners who did best elsewhere contradicted the recorded truth of {counted(len(names), 'item')}: "
        f"{listed(names, 6)}. Such an item is wrongly keyed or else very misleading, so check its truth. "
        f"{fate if len(names) > 1 else fate.replace('They are', 'It is')}"
    )
    return (Caution("truth_contradicted", message),)
