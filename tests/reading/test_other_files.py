"""A file that is no table, or is a wide one, is told what it is."""

import io
from zipfile import ZipFile

import polars as pl
import pytest
from PIL import Image

import peritus
from peritus.problems import InputError


def picture(format):
    Image.new("RGB", (8, 8)).save(content := io.BytesIO(), format)
    return content.getvalue()


def zipped(*names):
    with ZipFile(content := io.BytesIO(), "w") as archive:
        for name in names:
            archive.writestr(name, "<a/>")
    return content.getvalue()


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        *((picture(format), "a picture") for format in ("PNG", "JPEG", "GIF", "TIFF", "BMP", "WEBP")),
        (picture("PDF"), "a PDF document"),
        (zipped("[Content_Types].xml", "word/document.xml"), "a Word document"),
        (b"\xd0\xcf\x11\xe0" + "WordDocument\0".encode("utf-16-le"), "a Word document"),
        (zipped("[Content_Types].xml", "ppt/presentation.xml"), "a presentation"),
        (zipped("p1.csv", "p2.csv"), "an archive"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_it_is_named_by_its_contents(tmp_path, content, kind):
    (path := tmp_path / "answers.csv").write_bytes(content)
    with pytest.raises(InputError, match=f"answers.csv: this is {kind}"):
        peritus.load(path)


@pytest.mark.parametrize("first", ["BMI", "ID3", "RIFF", "II", "MM", "fLaC", "the ftype"])
def test_a_header_that_begins_like_another_format_is_a_header(tmp_path, first):
    (path := tmp_path / "a.csv").write_text(
        f"{first},examiner,truth,response\n1,A,same,match\n1,B,diff,match\n"
    )
    assert len(peritus.load(path, same="same")) == 2


@pytest.mark.parametrize(
    ("columns", "pattern"),
    [
        (["Q1", "Q2", "Q10"], "Q*"),
        (["Q1", "Q2", "Q3", "Qualification"], "Q[0-9]*"),
        (["1_Q5", "2_Q5", "3_Q5"], "*_Q5"),
        (["door", "knife", "cup"], "door,knife,cup"),
    ],
)
def test_a_wide_table_is_offered_a_pattern_that_fits_only_its_items(columns, pattern):
    cells = {name: ["BSc", "PhD"] if name == "Qualification" else ["match", "non-match"] for name in columns}
    table = pl.DataFrame({"examiner": ["A", "B"]} | cells)
    key = pl.DataFrame({"item": columns[:3], "truth": ["same", "different", "same"]})
    with pytest.raises(InputError, match="Which columns are the items") as question:
        peritus.load(table, key=key)
    assert question.value.option == "wide" and f'wide="{pattern}"' in question.value.message
    assert len(peritus.load(table, key=key, wide=pattern)) == 6
