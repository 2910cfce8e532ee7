"""A result as a LaTeX document in APA form, for pdfLaTeX, XeLaTeX or LuaLaTeX."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files

from peritus.render.italics import Span, as_cell, as_heading
from peritus.render.paper import Paper, PaperTable
from peritus.render.paper_tables import PADDING

_FORMS = {
    "title": r"\section*{%s}",
    "subtitle": r"{\centering %s\par}",
    "heading": r"\section*{%s}",
    "new page": r"\clearpage\section*{%s}",
    "subheading": r"\subsection*{%s}",
    "text": "%s",
    "reference": r"\reference{%s}",
}
_MATHS = {
    "′": "'", "−": "-", "×": r"\times", "÷": r"\div", "±": r"\pm", "≤": r"\leq", "≥": r"\geq", "≠": r"\neq",
    "≈": r"\approx", "∞": r"\infty", "√": r"\surd", "·": r"\cdot", "→": r"\rightarrow", "λ": r"\lambda",
    "Λ": r"\Lambda", "µ": r"\mu",
} | {
    letter: "\\" + unicodedata.name(letter).split()[-1].lower() for letter in "αβγδεζηθικμνξπρστυφχψω"
} | {letter: "\\" + unicodedata.name(letter).split()[-1].title() for letter in "ΓΔΘΞΠΣΦΨΩ"}  # fmt: skip
_ESCAPES = (
    {each: "\\" + each for each in "#$%&_{}"}
    # After the end of a row, these would be read as its options.
    | {each: f"{{{each}}}" for each in "[]*"}
    | {each: rf"\ensuremath{{{maths}}}" for each, maths in _MATHS.items()}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "\xa0": "~"}
    | {"`": r"\textasciigrave{}", '"': r"\textquotedbl{}", "\n": r"\linebreak{}"}
)
_LATIN = re.compile("[ -~¡-ĥĨ-ķĹ-ľŁ-ňŊ-ťŨ-žȘ-ț–—‘’“”…€•]")
"""What pdfLaTeX can set as it is."""
_LIGATURE = re.compile(r"([-,'<>])(?=\1)")
_LONGEST_WORD_IN_TEXT, _LONGEST_WORD_IN_CELL = 30, 12


def latex_of(paper: Paper) -> bytes:
    preamble = files("peritus.render").joinpath("templates/preamble.tex").read_text(encoding="utf-8")
    blocks = [preamble + rf"\markright{{{paper.running_head}}}", r"\begin{document}"]
    above = ""
    for part, following in zip(paper.parts, [*paper.parts[1:], None], strict=True):
        if isinstance(part, PaperTable):
            blocks.append("\n".join(_table(part, above)))
            above = ""
        elif part.kind == "subheading" and isinstance(following, PaperTable):
            # A page may end before any longtable, and would leave the heading behind.
            above = _set(part.spans)
        else:
            blocks.append(_FORMS[part.kind] % _set(part.spans))
    return "\n\n".join([*blocks, "\\end{document}\n"]).encode()


def escaped(text: str, longest: int = _LONGEST_WORD_IN_TEXT) -> str:
    """Text that LaTeX prints as it is. A word of more than `longest` letters may break across lines."""
    words = unicodedata.normalize("NFC", text).split(" ")
    return " ".join(_word(word, len(word) > longest) for word in words)


def _word(word: str, breaks: bool) -> str:
    letters = [_letter(each) for each in word]
    if breaks and re.search("[A-Za-z]{2}|\\d{6}", word):
        return r"\wrap{}".join("".join(letters[at : at + 4]) for at in range(0, len(letters), 4))
    return "".join(letters)


@cache
def _letter(letter: str) -> str:
    if letter in _ESCAPES:
        return _ESCAPES[letter]
    if _LATIN.match(letter):
        return letter
    if position := re.match("<(sub|super)>", unicodedata.decomposition(letter)):
        return rf"\text{position[1]}script{{{escaped(unicodedata.normalize('NFKC', letter))}}}"
    return rf"\foreign{{{letter}}}{{{ord(letter):04X}}}"


def _set(spans: Iterable[Span], longest: int = _LONGEST_WORD_IN_TEXT) -> str:
    text = ""
    for words, italic, bold in spans:
        words = _LIGATURE.sub(r"\1\\kern0pt{}", escaped(words, longest))
        text += rf"\textit{{{words}}}" if italic else rf"\textbf{{{words}}}" if bold else words
    return text


def _table(table: PaperTable, above: str) -> Iterator[str]:
    if table.label == "Table A1":
        yield r"\setcounter{table}{0}\renewcommand{\thetable}{A\arabic{table}}"
    for at, part in enumerate(table.slices):
        kinds = (
            f"{'R' if column.numbers else 'L'}{{{width - 2 * PADDING:.1f}pt}}"
            for column, width in zip(part.columns, part.widths, strict=True)
        )
        across = rf"\multicolumn{{{len(part.columns)}}}{{@{{}}L{{\textwidth}}@{{}}}}"
        headings = rf"\toprule {_row(as_heading(each.heading) for each in part.columns)} \midrule"
        continued = rf"{across}{{\normalsize\textbf{{\tablename~\thetable{{}} (continued)}}}}\\[6pt]"
        rows = [_row(map(as_cell, cells)) for cells in part.rows]
        yield r"\addtocounter{table}{-1}" * bool(at) + rf"\begin{{apatable}}{{{part.size}}}"
        yield rf"\begin{{longtable}}{{{''.join(kinds)}}}"
        if above and not at:
            yield rf"{across}{{\normalsize\textbf{{{above}}}}}\\*[6pt]"
        yield continued if at else rf"\caption{{{_set(table.title)}}}\\"
        yield from (rf"{headings} \endfirsthead", continued, rf"{headings} \endhead")
        yield r"\bottomrule \endfoot \endlastfoot"
        # A star forbids the page to end after a row.
        yield from (row + "*" * part.is_short for row in rows[:-1])
        yield rf"{rows[-1]}* \lastrule"
        if table.note and part is table.slices[-1]:
            yield rf"{across}{{{_set(table.note)}}}\\"
        yield r"\end{longtable}\end{apatable}"


def _row(cells: Iterable[Iterable[Span]]) -> str:
    return " & ".join(_set(spans, _LONGEST_WORD_IN_CELL) for spans in cells) + r" \\"
