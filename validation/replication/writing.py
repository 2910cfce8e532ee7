"""The replication as a page with its figure files, and as a summary."""

from collections import Counter
from pathlib import Path

from benchmarks.record import table
from peritus.output import writing
from peritus.render.page import grid_of, picture_of, templates
from peritus.render.style import drawn, footnote
from peritus.render.view import Plot

TITLE = "Replication of the two papers"


def verdicts(papers):
    return Counter(claim.verdict for paper in papers for each in paper.exhibits for claim in each.claims)


def opening(papers):
    counts = "; ".join(f"{count} “{verdict}”" for verdict, count in verdicts(papers).most_common())
    paragraphs = [
        f"Verdicts on the papers' claims: {counts}. A number agrees if it rounds to the paper's. "
        "“Fitted” means that the input was chosen to give it, which checks our arithmetic and not the paper.",
        "Each figure is redrawn from its caption and the paper's text, in the style of Peritus.",
    ]
    if not any(paper.name == "martire" for paper in papers):
        paragraphs.append(
            "Martire et al. (2018) is left out, because the path of martire2018.csv was not given."
        )
    return paragraphs


def summary(papers):
    """Paragraphs of Markdown."""
    yield from opening(papers)
    for paper in papers:
        rows = [{"Where": each.label} | claim.row for each in paper.exhibits for claim in each.claims]
        yield from (f"## {paper.title}", paper.note, table(rows))


def write_page(papers, path):
    def rendered(block):
        return picture_of(block) if isinstance(block, Plot) else grid_of(block)

    template = templates().from_string(Path(__file__).with_name("page.html").read_text(encoding="utf-8"))
    page = template.render(title=TITLE, summary=opening(papers), papers=papers, rendered=rendered)
    with writing(path) as draft:
        draft.write_text(page, encoding="utf-8")


def write_figures(paper, folder, ending):
    for exhibit in paper.exhibits:
        if isinstance(exhibit.block, Plot):
            name = f"{paper.name}-{exhibit.label.lower().replace(' ', '-')}.{ending}"
            with writing(folder / name) as draft:
                draft.write_bytes(_figure(exhibit).as_bytes(ending))


def _figure(exhibit):
    def draw(figure):
        exhibit.block.draw(figure)
        if exhibit.simulated:
            footnote(figure, "Simulated data: a reconstruction")

    return drawn(draw)
