"""Word and LaTeX papers: the page's own words and numbers, in APA form."""

import re
import shutil
import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace
from zipfile import ZipFile

import docx
import polars as pl
import pytest

import peritus
from peritus.references import cited
from peritus.render.grid import grid_of
from peritus.render.italics import as_reference, with_symbols
from peritus.render.latex import escaped
from peritus.render.leading_zeros import LeadingZeros
from peritus.render.paper_tables import TEXT_POINTS, slices_of
from peritus.render.view import Table, View
from tests.printed import rows_of, text_of
from tests.render.conftest import AWKWARD
from tests.results import result_of
from tests.trials import comparison_trials

NAMES = [*AWKWARD, r"\input{x} 5% & #1_a ~^^41 --", "*star", "Zoë Łoś Ħ Nguyễn Иван", "W" * 80, "F", "p"]
WIDE = pl.DataFrame({"Examiner": [*NAMES, *(f"E{at}" for at in range(100))]}).with_columns(
    pl.lit("−0.875 (−0.912 to 0.814)").alias(name) for name in ["d′", "Slope δ", "dₐ", "F", "p", *"uvwxyj"]
)


@pytest.fixture
def wide(result, monkeypatch):
    view = View("Wide & long", [Table("100% of $people", "Δ ≤ τ × log₁₀.", lambda: WIDE, headline=True)])
    monkeypatch.setitem(sys.modules, "peritus.analyses.awkward.view", SimpleNamespace(view=lambda _: view))
    return result


def written(result, path):
    result.save(path)
    return path


def cells_of(table):
    return [[cell.text.replace("\n", " ") for cell in row.cells] for row in table.rows]


def with_zeros(text):
    return re.sub(r"(?<![^\s(−])(?=\.\d)", "0", text)


def italics(spans):
    return [each.text for each in spans if each.italic]


@pytest.mark.parametrize("name", ["measures", "errors", "power", "report"])
def test_a_document_has_the_pages_sentences_and_cells(name, tmp_path):
    study = peritus.load(comparison_trials(4, 16), scale="1..12")
    result = peritus.report(study, only="measures,errors") if name == "report" else result_of(name)
    document, page = docx.Document(written(result, tmp_path / "a.docx")), written(result, tmp_path / "a.html")
    text, on_page = with_zeros(" ".join(each.text for each in document.paragraphs)), text_of(page)
    said = [
        *result.findings,
        *result.methods,
        *result.references,
        *(each.message for each in result.cautions),
    ]
    assert [each for each in said if each in on_page and each not in text] == []
    rows = [set(row) for row in rows_of(page)]
    assert document.tables
    for table in document.tables:
        assert all(any(set(map(with_zeros, row)) <= each for each in rows) for row in cells_of(table)[1:])
    numbers = re.findall(r"^Table (\d+)$", "\n".join(each.text for each in document.paragraphs), re.MULTILINE)
    assert numbers == [str(at + 1) for at in range(len(numbers))] != []
    source = written(result, tmp_path / "a.tex").read_text(encoding="utf-8").replace(r"\linebreak{}", " ")
    assert all(
        escaped(cells_of(table)[-1][-1], 99) in source.replace(r"\wrap{}", "") for table in document.tables
    )


def test_a_table_is_in_apa_form_and_users_text_stays_text(wide, tmp_path):
    document = docx.Document(written(wide, tmp_path / "a.docx"))
    styled = {each.style.name: each for each in reversed(document.paragraphs) if each.text}
    assert styled["Table Number"].text == "Table 1" and styled["Table Number"].style.font.bold
    assert italics(styled["Caption"].runs) == ["100% of $people"]
    assert italics(styled["Table Note"].runs) == ["Note."]
    assert "SIMULATED" in document.sections[0].header.paragraphs[0].text
    table = document.tables[0]
    assert set(re.findall(r'<w:(\w+) w:val="single"', table._tbl.xml)) == {"top", "bottom"}
    headings = [cell.paragraphs[0] for each in document.tables for cell in each.rows[0].cells]
    assert [text for each in headings for text in italics(each.runs)] == ["d", "dₐ", "F", "p"]
    names = table.column_cells(0)[1 : len(NAMES) + 1]
    assert [cell.text for cell in names] == [each.replace("\x1b", " ") for each in NAMES]
    assert not any(italics(cell.paragraphs[0].runs) for cell in names)


def test_a_wide_table_goes_on_below_and_loses_no_column():
    slices = slices_of(grid_of(Table("", "", lambda: WIDE)))
    assert len(slices) > 1 and all(sum(each.widths) == pytest.approx(TEXT_POINTS) for each in slices)
    assert {each.columns[0].heading for each in slices} == {"Examiner"}
    assert [column.heading for each in slices for column in each.columns[1:]] == WIDE.columns[1:]


@pytest.mark.parametrize("ending", ["docx", "tex"])
def test_every_run_gives_the_same_bytes(wide, tmp_path, ending):
    first, second = (written(wide, tmp_path / f"{name}.{ending}") for name in "ab")
    assert first.read_bytes() == second.read_bytes()
    if ending == "docx":
        assert {each.date_time[0] for each in ZipFile(first).infolist()} == {1980}


def test_symbols_are_italic_and_names_are_not():
    text = "Group F and group p differ in d′, F(1, 9) = 2.1, p = 0.04, by 2 SDs (adjusted p < 0.1); SEAN."
    assert italics(with_symbols(text)) == ["d", "F", "p", "SD", "p"]
    assert [italics(as_reference(each)) for each in cited("rubin1987", "viechtbauer2010", "martire2018")] == [
        ["Psychonomic Bulletin & Review, 25"],
        ["Multiple imputation for nonresponse in surveys"],
        ["Journal of Statistical Software, 36"],
    ]


def test_latex_runs_none_of_a_users_text():
    assert escaped(r"\def{$_%} [d′]") == r"\textbackslash{}def\{\$\_\%\} {[}d\ensuremath{'}{]}"


@pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs TeX and poppler"
)
def test_pdflatex_sets_every_character_within_the_margins(wide, tmp_path):
    every = " ".join(map(chr, [*range(0x21, 0x250), *range(0x391, 0x3CA), *range(0x2010, 0x20AD)]))
    written(replace(wide, methods=(every,)), tmp_path / "a.tex")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "a.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert run.returncode == 0, run.stdout[-1500:]
    assert "Overfull" not in run.stdout and "Missing character" not in (tmp_path / "a.log").read_text(
        "latin-1"
    )
    text = subprocess.check_output(["pdftotext", "-layout", "a.pdf", "-"], cwd=tmp_path, text=True)
    assert "E99" in text and "U+9451" in text and "Table 1 (continued)" in text


def test_every_slice_of_a_table_says_whose_each_row_is():
    twice = pl.concat(
        WIDE.head(3).select("Examiner", pl.lit(size).alias("Size"), pl.exclude("Examiner")) for size in (2, 3)
    )
    for rows, naming in ((twice, ["Examiner", "Size"]), (twice.drop("Size"), ["Row"])):
        for part in slices_of(grid_of(Table("", "", rows.clone))):
            assert [each.heading for each in part.columns[: len(naming)]] == naming


def test_a_few_tall_rows_may_go_on_over_the_page():
    tall, low = (
        slices_of(grid_of(Table("", "", pl.DataFrame({"a": [text] * 8}).clone)))
        for text in ("word " * 200, "word")
    )
    assert low[0].is_short and not tall[0].is_short


@pytest.mark.parametrize(
    "apa",
    [
        "AUC was .789 (95% interval −.026 to .839) for dose 0.50 and 1.000 for B. Here .5 is guessing.",
        "A lost .118 more. Those gaps in AUC differ by .155, or 0.51 SDs, at 0.25 (adjusted p < .0001).",
        "A d′ higher by 0.90 (0.22 to 1.58; p = .009), an AUC of .8 and 0.15% more, F(1, 9) = 0.19.",
        'Reliability was .43 in Peritus 0.1.0, without "0.4" and `auc < 0.6`.',
        "The slope was 0.85, and 0.3 were missed.",
    ],
)
def test_only_what_cannot_pass_1_loses_its_zero(apa):
    assert LeadingZeros(["dose 0.50", "B"]).in_text(with_zeros(apa)) == apa


def test_a_report_drops_zeros_in_tables_keeps_labels_and_has_the_rows_it_promises(tmp_path):
    trials = comparison_trials(16, 8).with_columns(group="dose 0." + pl.col("group").rank("dense").cast(str))
    study = peritus.load(trials, scale="1..12")
    result = peritus.report(study, only="measures", audience="laboratory")
    document = docx.Document(written(result, tmp_path / "a.docx"))
    text = " ".join(each.text for each in document.paragraphs)
    assert re.search(r"AUC, was \.\d+ .*? for dose 0\.\d", text) and "dose ." not in text
    tables = [cells_of(each) for each in document.tables]
    cells = {row[0]: row[1] for table in tables if table[0][0] == "Measure" for row in table}
    assert cells["AUC"].startswith(".") and re.match(r"−?0\.", cells["Criterion"])
    (first, second) = next(table for table in tables if table[0][0] == "First")
    differences = dict(zip(first, second, strict=True))
    assert re.match(r"(< )?\.", differences["p"]) and re.match(r"−?\.", differences["Difference"])
    totals = re.findall(r"appendix has more rows. These are the first \d+ of (\d+)", text)
    lengths = [len(each) - 1 for each in tables]
    assert totals and all(lengths.count(int(each)) >= totals.count(each) for each in totals)
    starts = [each.text for each in document.paragraphs if each.paragraph_format.page_break_before]
    assert starts == ["References", "Appendix"]
