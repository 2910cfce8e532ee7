"""Redraw every figure and table of Robson et al. (2024) and Martire et al. (2018)."""

import argparse
from pathlib import Path

from benchmarks.record import record
from peritus import InputError
from peritus.output import check_folder
from peritus.render.saving import FIGURE_FORMATS
from validation.replication import martire, robson, writing
from validation.replication.exhibit import UNEXPLAINED

EXPERIMENTS = 5_000


def main(arguments=None):
    parser = argparse.ArgumentParser(prog="python -m validation.replication", description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, help="martire2018.csv; without it, Robson et al. alone")
    parser.add_argument(
        "-o", "--output", type=Path, default=Path("replication"), help="the folder to write in"
    )
    parser.add_argument("--points", type=Path, help="martire_fig7.csv: the values read off Figure 7")
    parser.add_argument("--format", choices=FIGURE_FORMATS, default="svg", help="of the figure files")
    parser.add_argument("--experiments", type=int, default=EXPERIMENTS, help="behind each simulated value")
    options = parser.parse_args(arguments)
    if options.points and not options.points.is_file():
        parser.error(f"--points names {options.points}, which is not a file.")
    try:
        check_folder(options.output)
        from_data = [martire.replicate(options.data, options.points)] if options.data else []
        papers = [robson.replicate(options.experiments), *from_data]
    except InputError as error:
        parser.error(str(error))
    writing.write_page(papers, page := options.output / "replication.html")
    for paper in papers:
        writing.write_figures(paper, options.output, options.format)
    # Only a whole run replaces the committed summary.
    if options.data and options.experiments == EXPERIMENTS:
        record(Path(__file__).parent, writing.TITLE, *writing.summary(papers))
    else:
        print(*writing.summary(papers), sep="\n\n")
    print(f"\nWrote {page}, with the figures beside it.")
    return 1 if writing.verdicts(papers)[UNEXPLAINED] else 0


if __name__ == "__main__":
    raise SystemExit(main())
