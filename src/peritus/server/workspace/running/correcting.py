"""Correcting the truth of an item that has been answered, in its table and its database alike."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from peritus.problems import InputError
from peritus.server.serve.corrections import correct, truths_in
from peritus.server.serve.database import serving_database
from peritus.server.workspace.making.draft import Draft
from peritus.server.workspace.making.item_changes import accepted_truth
from peritus.server.workspace.making.saving import EDITING
from peritus.server.workspace.running.state import state_of

LONGEST_REASON = 300


def correct_truth(folder: Path, form: Mapping[str, str]) -> None:
    """The table goes first. After a stop part way, the page still offers the old truth for correcting."""
    item, reason = form.get("item", ""), " ".join(form.get("reason", "").split())
    with EDITING:
        draft = Draft(folder)
        if state_of(folder) == "open" or not draft.database.is_file():
            raise InputError("A truth can be corrected here once the test is closed.")
        truth = accepted_truth(form.get("truth", ""), draft.kind)
        if not (0 < len(reason) <= LONGEST_REASON and reason.isprintable()):
            raise InputError(f"Say why, in up to {LONGEST_REASON} letters.", option="reason")
        with serving_database(draft.database) as database:
            rows = list(draft.rows)
            places = {row.name: at for at, row in enumerate(rows) if not row.practice}
            if item not in places or item not in truths_in(database):
                raise InputError("Choose an item.", option="item")
            if rows[at := places[item]].truth != truth:
                rows[at] = replace(rows[at], truth=truth)
                draft.save(rows=rows)
            # As it is read back, which is what opening the test will compare.
            correct(database, item, str(Draft(folder).rows[at].truth), reason)
