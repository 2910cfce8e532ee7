"""How the time of `assemble` grows with the examiners, beside that of `track` on the same record."""

from functools import partial

import peritus
from benchmarks.record import record, table
from benchmarks.track import ITEMS, ROUNDS, quickest, simulated


def main():
    rows = []
    for examiners in (14, 200, 2_000):
        study = peritus.load(simulated(examiners), round="round")
        own, other = (
            quickest(partial(each, study, pass_mark=0.8)) for each in (peritus.assemble, peritus.track)
        )
        rows.append(
            {"Examiners": f"{examiners:,}", "assemble": f"{own:.2f} s", "Over track": f"{own / other:.1f}"}
        )
    about = f"Simulated: {ROUNDS} rounds of {ITEMS} new items, once loaded. The quickest of three runs."
    record(__file__, "Assembling a test: speed", about, table(rows))


if __name__ == "__main__":
    main()
