"""The reader: files as people save them give the clean file's table, or name the cause."""

import bz2
import csv
import gzip
import io
import re
import zipfile
from functools import cache

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from lrcore import samples
from lrcore.tables import Question, dataset, guess_roles, match, read_table, score_set
from lrcore.tables.files import limits


@cache
def rows_of(name):
    """A sample's header, and about a hundred rows from all over it."""
    header, *rows = csv.reader(samples.SAMPLES[name].path.read_text().splitlines())
    return [header, *rows[:: max(len(rows) // 100, 1)]]


@cache
def clean_dataset(name):
    sample = samples.SAMPLES[name]
    return dataset(read_table(text(rows_of(name))), sample.target, sample.group)


def text(rows, separator=",", end="\n", encoding="utf-8", **options):
    file = io.StringIO()
    csv.writer(file, delimiter=separator, lineterminator=end, **options).writerows(rows)
    return file.getvalue().encode(encoding)


def workbook(*sheets, corner=(0, 0), numbers=True):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True, "strings_to_numbers": numbers}) as book:
        for rows in sheets:
            sheet = book.add_worksheet()
            for i, row in enumerate(rows):
                sheet.write_row(corner[0] + i, corner[1], row)
    return file.getvalue()


def each_cell(rows, change):
    return [rows[0], *([change(cell) for cell in row] for row in rows[1:])]


def with_comma(cell):
    return re.sub(r"(?<=\d)\.", ",", cell)


FORMS = {
    "tabs": lambda r: text(r, "\t"),
    "decimal commas": lambda r: text(each_cell(r, with_comma), ";"),
    "quoted decimal commas": lambda r: text(each_cell(r, with_comma)),
    "Excel UTF-8": lambda r: text(r, end="\r\n", encoding="utf-8-sig"),
    "Excel Unicode": lambda r: text(r, "\t", "\r\n", "utf-16"),
    "old Mac": lambda r: text(r, end="\r"),
    "title": lambda r: text([["Results, as of May"], [], *r]),
    "padded title": lambda r: text([["Results"] + [""] * (len(r[0]) - 1), *r], ";"),
    "details": lambda r: text([["Source", "lab"], ["Rows", "150"], *r]),
    "sep line": lambda r: b"sep=;\n" + text(r, ";"),
    "empty rows": lambda r: text([[], r[0], [], *r[1:5], [""] * len(r[0]), ["  "], *r[5:], []]),
    "spaces": lambda r: text([[f" {cell} " for cell in row] for row in r]),
    "space, then quote": lambda r: text(r, quoting=csv.QUOTE_ALL).replace(b',"', b', "'),
    "question marks": lambda r: text(each_cell(r, lambda c: c or "?")),
    "trailing separator": lambda r: text([[*row, ""] for row in r]),
    "gzip": lambda r: gzip.compress(text(r)),
    "separated by spaces": lambda r: text(r, " ", quoting=csv.QUOTE_ALL).replace(b'" "', b'"  "'),
    "totals": lambda r: text([*r, ["Total"] + ["9"] * (len(r[0]) - 2)]),
    "remark": lambda r: text([*r, [], ["Source: the lab"]]),
    "no units": lambda r: text([r[0], ["-"] * len(r[0]), *r[1:]]),
    "joined files": lambda r: text([*r[:20], r[0], *r[20:]]),
    "xlsx": workbook,
    "xlsx with a title": lambda r: workbook([["Read me"]], [["Results"], [], *r], corner=(2, 1)),
    "xlsx of text": lambda r: workbook(r, numbers=False),
    "Parquet": lambda r: pd.read_csv(io.BytesIO(text(r))).to_parquet(),
}


def assert_same(data, clean):
    pd.testing.assert_frame_equal(data.features, clean.features)
    assert np.array_equal(np.take(data.classes, data.labels), np.take(clean.classes, clean.labels))


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", ["vowel", "house_votes", "glass", "zoo"])
def test_saved_forms_give_the_clean_table(name, form):
    sample = samples.SAMPLES[name]
    table = read_table(FORMS[form](rows_of(name)))
    assert_same(dataset(table, sample.target, sample.group), clean_dataset(name))


@pytest.mark.parametrize("form", FORMS)
def test_saved_forms_give_the_clean_scores(form):
    rows = rows_of("simulated_scores")
    rows = rows[:40] + rows[-40:]
    result, clean = (
        score_set(read_table(save(rows)), "label", "group") for save in (FORMS[form], text)
    )
    assert result.classes == clean.classes
    for part in ("scores", "labels", "groups"):
        np.testing.assert_allclose(getattr(result, part), getattr(clean, part), rtol=1e-14)


@pytest.mark.parametrize("name", samples.SAMPLES)
def test_samples_match_pandas_with_or_without_a_header(name):
    path = samples.SAMPLES[name].path
    expected = pd.read_csv(path)
    for table in samples.load(name), read_table(path.read_bytes().split(b"\n", 1)[1]):
        assert len(table) == len(expected)
        for column, (_, series) in zip(table.columns.values(), expected.items(), strict=True):
            if pd.api.types.is_numeric_dtype(series):
                np.testing.assert_allclose(column.numbers.values, series, rtol=1e-14)
            else:
                assert column.labels.names == sorted(series.dropna().unique())


@pytest.mark.parametrize("header", ["0,1,2", "3,7", "007,010", "NA,None,x"])
def test_classes_that_look_like_data_can_head_scores(header):
    scores = np.random.default_rng(0).normal(size=(20, header.count(",") + 1))
    table = read_table(text([header.split(","), *scores]))
    assert list(table.columns) == header.split(",")


def test_years_can_name_columns():
    table = read_table(b"2019,2020,2021,y\n" + b"5,9,7,a\n8,3,4,b\n" * 3)
    assert list(table.columns) == ["2019", "2020", "2021", "y"]


def test_a_first_row_of_data_is_never_lost():
    assert len(read_table(b"y,,\n" + b"y,n,y\nn,y,n\n" * 3)) == 7
    assert len(read_table(b"-30,497;-15,863\n-3,25;-1,5\n-4,25;-2,5\n")) == 3


def test_a_first_row_with_a_word_among_its_numbers_is_still_data():
    rows = [[f"w{i}", i / 7, 7 + i / 9, "ab"[i % 2]] for i in range(20)]
    rows[0][1] = "<0.01"
    table = read_table(text([["", "lead", "ph", "y"], *rows]))
    assert (list(table.columns)[1:], len(table)) == (["lead", "ph", "y"], 20)


@pytest.mark.parametrize("place", [0, 1, 7])
@pytest.mark.parametrize("cell", ["", "pending"])
def test_a_row_that_holds_only_its_name_is_kept(place, cell):
    rows = [[f"S-{i}", i / 7, i / 9, "ab"[i % 2]] for i in range(8)]
    rows[place][1:] = [cell, cell, ""]
    assert len(read_table(text([["sample", "x", "z", "shop"], *rows]))) == 8


def test_a_second_file_is_read_like_the_first():
    content = "x:y\n1,250:да\n2,500:нет\n".encode("cp1251")
    first = read_table(content, encoding="cp1251", separator=":", decimal=",")
    second = read_table(content, like=first)
    assert second.frame(["x"]).to_numpy().tolist() == [[1.25, "да"], [2.5, "нет"]]


def test_a_workbook_may_keep_its_parts_in_any_folder():
    archive = zipfile.ZipFile(io.BytesIO(workbook(rows_of("glass"))))
    parts = {name.removeprefix("xl/"): archive.read(name) for name in archive.namelist()}
    parts["_rels/.rels"] = parts["_rels/.rels"].replace(b"xl/", b"")
    assert_same(dataset(read_table(zipped(parts)), "type"), clean_dataset("glass"))


@pytest.mark.parametrize("cells", [["14%", "15"], ["1:30", "45"], ["1:02:03", "45:10"]])
def test_forms_that_leave_each_other_in_doubt_are_refused(cells):
    with pytest.raises(Question, match=f"mixes '{cells[0]}' with '{cells[1]}'"):
        dataset(read_table(pd.DataFrame({"x": cells * 2, "y": list("aabb")})), "y")


def test_units_row_and_r_row_names():
    table = read_table(b"a,b,c\ncm,cm,\n1.5,2,x\n2.5,3,y\n3.5,4,x\n4.5,5,y\n")
    assert table.rows.tolist() == [3, 4, 5, 6]
    table = read_table(b'"a","b"\n"r1",1.5,"x"\n"r2",2.5,"y"\n"r3",3.5,"x"\n')
    assert table.column("a").numbers.values.tolist() == [1.5, 2.5, 3.5]


@pytest.mark.parametrize("save", [text, lambda rows: workbook(rows, numbers=False)])
def test_labels_come_back_as_typed(save):
    labels = ["NA", "None", "007", "7", "hid", "hId", "1.10", "1.1", "nan", "TRUE"]
    table = read_table(save([["x", "y"], *([i / 2, label] for i, label in enumerate(labels * 2))]))
    assert dataset(table, "y").classes == sorted(labels)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_excel_encodings(encoding):
    rows = [["Größe", "y"], [1, "niño"], [2, "très élevé"], [3, "niño"], [4, "€"]]
    table = read_table(text(rows, ";", encoding=encoding))
    assert list(table.columns) == ["Größe", "y"]
    assert table.column("y").labels.names == ["niño", "très élevé", "€"]


@settings(max_examples=100, deadline=None, derandomize=True, database=None)
@given(st.text(st.characters(categories=["Lo", "Ll", "Sm", "So"]), min_size=1, max_size=4))
def test_utf8_is_never_taken_for_another_encoding(word):
    table = read_table(text([["x", "y"], *([i, f"−{word}"] for i in range(40))]))
    assert table.column("y").cells[0].as_py() == f"−{word}"


def test_other_encodings_can_be_named():
    table = read_table("x,y\n1,да\n2,нет\n".encode("cp1251"), encoding="windows-1251")
    assert table.column("y").labels.names == ["да", "нет"]


@pytest.mark.parametrize(
    ("cells", "separator", "numbers"),
    [
        (["1,234.5", "1,234", "7"], ",", [1234.5, 1234, 7]),
        (["1,234", "950"], ",", [1234, 950]),
        (["1.234,5", "1.234", "0,5"], ";", [1234.5, 1234, 0.5]),
        (["-101,234", "3,082"], ";", [-101.234, 3.082]),
        (["1 234,5", "1,234"], ";", [1234.5, 1.234]),
        (["−1.5", "(2.5)", "3.5-", "１２"], ",", [-1.5, -2.5, -3.5, 12]),
        (["$3", "-$3.50", "+1e-3"], ",", [3, -3.5, 0.001]),
        (["14%", "14.3 %", "0.5"], ",", [0.14, 0.143, 0.5]),
        (["12 kg", "3.5 kg"], ",", [12, 3.5]),
        (["18.8-", "2.5-"], ",", [-18.8, -2.5]),
        (["1", "NA", "?", "#N/A", "-inf"], ",", [1, np.nan, np.nan, np.nan, -np.inf]),
    ],
)
def test_numbers_as_people_write_them(cells, separator, numbers):
    table = read_table(text([["x", "y"], *([cell, "a"] for cell in cells)], separator))
    np.testing.assert_array_equal(table.column("x").numbers.values, numbers)


def test_a_comma_that_could_be_either_mark_is_not_guessed():
    with pytest.raises(ValueError, match=r"'1,234' in column 'x' may have a decimal comma"):
        dataset(read_table(b"x;y\n1,234;a\n950;b\n17;a\n"), "y")


def test_repeated_column_names():
    table = read_table(b"x,x,y,z,z\n1,2,a,a,b\n3,5,b,b,b\n4,4,a,a,a\n")
    assert list(table.columns) == ["x", "x (2)", "y", "z", "z (2)"]
    with pytest.raises(ValueError, match="two different columns are called 'z'"):
        table.column("z")
    assert table.column("4").name == "z"


def test_loose_matches_never_merge_two_names():
    assert match(["1.0", "Cat", "7"], ["007", "cat", "1"]).tolist() == [2, 1, 0]
    assert match(["hid", "hId", "7", "007"], ["hid", "007"]).tolist() == [0, -1, -1, 1]
    assert match(["HID"], ["hid", "hId"]).tolist() == [-1]


def test_text_as_statistics_programs_write_it():
    rows = [(i, i / 4, ["sand", "clay, wet"][i % 2], "abc"[i % 3]) for i in range(1, 13)]
    files = {
        '"x" "soil" "y"\n': '{} {} "{}" "{}"\n',
        "x,soil,y\n": "{1},'{2}',{3}\n",
        "y\tx\tsoil\nd\tc\td\nclass\t\t\n": "{3}\t{1}\t{2}\n",
    }
    for header, line in files.items():
        table = read_table((header + "".join(line.format(*row) for row in rows)).encode())
        data = dataset(table, "y")
        assert data.features.to_numpy().tolist() == [list(row[1:3]) for row in rows]
        assert data.classes == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("last", "rows"),
    [("average,0.9,7", 4), ("average,2.0,4", 4), ("Total,6.0,12", 3), ("Total,,5", 3)],
)
def test_a_last_row_is_skipped_only_if_it_is_called_a_total(last, rows):
    assert (
        len(read_table(f"credit,x,n\ngood,1.5,3\npoor,2.0,4\ngood,2.5,5\n{last}".encode())) == rows
    )


def test_a_header_may_be_very_long():
    names = [f"{'measurement ' * 8}{i}" for i in range(4000)]
    assert list(read_table(text([names, *[[0.5] * 4000] * 2])).columns) == names


def test_each_guess_can_be_overridden():
    content = b"a:b:c:d\nx:y\n1.234:a\n2.345:b\n"
    table = read_table(content, header=2, separator=":", decimal=",")
    assert table.column("x").numbers.values.tolist() == [1234, 2345]
    assert table.options == {"header": 2, "separator": ":", "decimal": ","}
    assert len(read_table(b"x,y\n1,a\n2,b\n", header=0)) == 3
    assert list(read_table(b"5,3\n1,2\n2,4\n", header=1).columns) == ["5", "3"]
    for wrong in {"header": 9}, {"header": -1}, {"separator": "::"}, {"decimal": ";"}:
        with pytest.raises(ValueError, match=next(iter(wrong))):
            read_table(content, **wrong)


def test_two_sheets_with_tables_give_a_question():
    book = workbook(rows_of("glass")[:40], [["Read me"]], rows_of("zoo")[:20])
    with pytest.raises(Question, match="'Sheet1', 'Sheet3'"):
        read_table(book)
    for sheet in "sheet3", "3":
        table = read_table(book, sheet=sheet)
        assert (len(table), len(table.sheets)) == (19, 3)
    with pytest.raises(ValueError, match="no sheet 'data'; there are 'Sheet1'"):
        read_table(book, sheet="data")


def test_stray_cells_beside_a_sheets_table_are_not_offered_as_its_classes():
    rows = [["x", "ill"], *([i / 7, "yn"[i % 2]] for i in range(40))]
    rows[3].append("check")
    rows[9].append("done")
    assert guess_roles(read_table(workbook(rows)), {"holds": "features"}).target == "ill"


def test_a_decimal_mark_leaves_a_sheets_real_numbers_alone():
    book = workbook([["x", "z"], [1.234, "1.234"], [2.345, "2.345"]], numbers=False)
    assert read_table(book, decimal=",").frame(["x", "z"]).to_numpy()[0].tolist() == [1.234, 1234]


def zipped(parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


REFUSED = {
    "empty": [b"", b" \n", b"\xef\xbb\xbf", b",,\n,,\n", workbook([])],
    "no rows of data": [b"a,b,c\n"],
    "not a table": [
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0",
        b'[{"a": 1, "b": 2},\n{"a": 2, "b": 3}]',
        b"<!DOCTYPE html>\n<p>a, b</p>",
        b"%PDF-1.7\n",
        b"Dear Ann\nthank you\nfor the\ntable\n",
        zipped({"a.csv": "a,b"}),
        b"PAR1\x15 cut short",
    ],
    "damaged": [workbook([["a"]])[:300], gzip.compress(b"x,y")[:-5]],
    "row 3 has 3 cells": [b"x,y\n1,a\n2,5,b\n3,a\n4,b\n"],
    "row 3 has 2 cells where the table has 3": [b"x,z,y\n1,2,a\n5,b\n3,4,a\n4,5,b\n"],
    "row 1 has 3 cells where the table has 4": [b"x,z,y\n" + b"1,5,2,a\n1,7,3,b\n" * 5],
    r"row 42 has 3 cells.*42, 43": [b"x;y\n" + b"1,5;a\n2,5;b\n" * 20 + b"1,5;a;b\n" * 2],
    "ARFF": [b"% Trees\n\n@RELATION trees\n@attribute x numeric\n@data\n1\n"],
    "not by gzip": [bz2.compress(b"x,y\n1,a\n")],
    "row 3 opens a quote": [
        b'x,y\n1,a\n"2,b\n3,a\n',
        b'x,y\n1,a\n2,"b\n3,a\n4,b\n',
        b'x, y\n1, "a"\n2, "b\n3, a\n',
    ],
    "only one class": [b"x,y\n1,a\n2,a\n3,\n"],
    "looks continuous": [text([["x", "y"], *([i % 7, i % 50 / 7] for i in range(500))])],
    "swells": [zipped({"xl/workbook.xml": bytes(60_000_000)})],
    "limit of 4,000 columns": [text([range(4001)] * 3)],
}


@pytest.mark.parametrize(
    ("cause", "index"), [(cause, i) for cause in REFUSED for i in range(len(REFUSED[cause]))]
)
def test_refusals_name_the_cause(cause, index):
    with pytest.raises(ValueError, match=cause) as refusal:
        dataset(read_table(REFUSED[cause][index]), "y")
    assert "\n" not in str(refusal.value)


def test_a_far_off_cell_is_refused_before_the_sheet_is_laid_out():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, 1)
        sheet.write(200_000, 999, 1)
    with pytest.raises(ValueError, match=r"limit of .* cells"):
        read_table(file.getvalue())


def test_formatting_in_far_off_cells_is_harmless():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["x", 1, 2])
        sheet.write_blank(200_000, 999, None, book.add_format({"bold": True}))
    assert len(read_table(file.getvalue())) == 2


def test_long_repeated_text_is_counted_in_full(monkeypatch):
    monkeypatch.setitem(limits.LIMITS, "MB when unpacked", 1)
    cells = ["x" * 10_000] * 200
    for data in workbook([[cell] for cell in cells]), pd.DataFrame({"a": cells}).to_parquet():
        with pytest.raises(ValueError, match="MB when unpacked"):
            read_table(data)


@pytest.mark.parametrize("unit", ["MB", "rows", "columns", "cells", "classes"])
def test_each_limit_holds(monkeypatch, unit):
    monkeypatch.setitem(limits.LIMITS, unit, 0)
    with pytest.raises(ValueError, match=f"limit of 0 {unit}"):
        samples.dataset("glass")


PIECES = [*',;\t\n\n\r" ?-.#\0é', "1", "2.5", "1,234", "a", "y", "NA", "inf", "1e999", "Total"]
BINARY = [workbook(rows_of("glass")[:9]), FORMS["Parquet"](rows_of("zoo")[:9])]


@st.composite
def damaged(draw):
    data = bytearray(draw(st.sampled_from(BINARY)))
    data[draw(st.integers(0, len(data) - 1))] = draw(st.integers(0, 255))
    return bytes(data)


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(
    st.binary(max_size=60)
    | st.lists(st.sampled_from(PIECES), max_size=60).map(lambda pieces: "".join(pieces).encode())
    | st.lists(st.lists(st.sampled_from(PIECES), min_size=2, max_size=3), max_size=9).map(text)
    | damaged()
)
def test_any_bytes_give_a_table_or_a_plain_refusal(data):
    try:
        table = read_table(data)
        assert {len(column.cells) for column in table.columns.values()} == {len(table)}
        dataset(table, guess_roles(table, {"holds": "features"}).target)
    except ValueError as refusal:
        assert type(refusal) in (
            ValueError,
            Question,
        )  # not a library's subclass, with its own wording
        assert "\n" not in str(refusal)


def test_an_inch_mark_does_not_make_a_last_cell_of_two_lines_unclosed():
    table = read_table(b'size,note\n5" disk,old\n3,"one\ntwo"\n')
    assert table.frame().to_numpy().tolist() == [['5" disk', "old"], ["3", "one\ntwo"]]
    with pytest.raises(ValueError, match="never closed"):
        read_table(b'size,note\n5,"old\n3,new\n4,""\n')
