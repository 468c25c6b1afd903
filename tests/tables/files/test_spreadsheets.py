"""A workbook with real formats, and the CSV files that spreadsheets save from it, end to end."""

import csv
import datetime
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlsxwriter

from lrcore import classify_table
from lrcore.tables import dataset, read_table, to_bytes

HEADER = ["day", "share", "sales", "zip", "account", "risk"]


def orders(count, seed):
    rng = np.random.default_rng(seed)
    for _ in range(count):
        day = datetime.date(2024, 1, 1) + datetime.timedelta(int(rng.integers(700)))
        share, sales = int(rng.integers(1, 600)) / 1000, int(rng.integers(10**4, 10**6)) / 100
        risk = "high" if share + sales / 20_000 + rng.normal(0, 0.05) > 0.55 else "low"
        yield [day, share, sales, f"0{rng.integers(2130, 2135)}", str(rng.integers(10**18)), risk]


def workbook(rows):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        looks = ["dd/mm/yyyy", "0.0%", "#,##0.00 €", "@", "@", "@"]
        looks = [book.add_format({"num_format": look}) for look in looks]
        sheet.write(0, 0, "Orders")
        sheet.write_row(2, 0, HEADER)
        for i, row in enumerate(rows, 3):
            for j, cell in enumerate(row):
                sheet.write(i, j, cell, looks[j])
    return file.getvalue()


def shown(rows, date, marks, money):
    swap = str.maketrans(",.", marks)
    cells = []
    for day, share, sales, *rest in rows:
        share, sales = (text.translate(swap) for text in (f"{share:.1%}", f"{sales:,.2f}"))
        cells.append([f"{day:{date}}", share, money % sales, *rest])
    return cells


def saved(cells, separator, encoding):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows([HEADER, *cells])
    return file.getvalue().encode(encoding)


FORMS = {
    "xlsx": workbook,
    "American": lambda rows: saved(shown(rows, "%m/%d/%Y", ",.", "€%s"), ",", "utf-8-sig"),
    "German": lambda rows: saved(shown(rows, "%d.%m.%Y", ".,", "%s €"), ";", "cp1252"),
    "French": lambda rows: saved(shown(rows, "%d/%m/%Y", "\xa0,", "%s\xa0€"), "\t", "utf-16"),
}
FIRST, SECOND = list(orders(120, 1)), list(orders(30, 2))


@pytest.mark.parametrize("second", FORMS)
@pytest.mark.parametrize("first", FORMS)
def test_any_form_reads_any_other(first, second):
    data = dataset(read_table(FORMS[first](FIRST)), "risk")
    features, _ = data.features_of(read_table(FORMS[second](SECOND)))
    for frame, rows in (data.features, FIRST), (features, SECOND):
        expected = [[pd.Timestamp(day).timestamp(), *rest[:2]] for day, *rest in rows]
        assert frame[HEADER[:3]].to_numpy().tolist() == expected


@pytest.fixture(scope="module")
def labelled():
    result = classify_table(workbook(FIRST), "risk")
    return {form: result.predict(FORMS[form](SECOND))[0] for form in FORMS}


def test_every_form_gets_the_same_predictions(labelled):
    said = [frame["prediction"].tolist() for frame in labelled.values()]
    assert said == [said[0]] * len(FORMS)
    assert np.mean(np.equal(said[0], [row[-1] for row in SECOND])) > 0.8


def test_a_csv_file_gets_its_own_cells_back(labelled):
    back = list(csv.reader(io.StringIO(to_bytes(labelled["German"]).decode("utf-8-sig"))))
    assert [row[:6] for row in back] == [HEADER, *shown(SECOND, "%d.%m.%Y", ".,", "%s €")]


def test_a_workbook_gets_its_numbers_dates_and_texts_back(labelled):
    sheet = openpyxl.load_workbook(io.BytesIO(to_bytes(labelled["xlsx"], ".xlsx"))).active
    back = sheet.iter_rows(min_row=2, max_col=6, values_only=True)
    assert [[day.date(), *rest] for day, *rest in back] == SECOND
