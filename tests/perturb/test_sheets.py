"""What belongs to a workbook's rows and cells stays with them when they move."""

import openpyxl
import pytest
from openpyxl.chart import BarChart
from openpyxl.comments import Comment
from openpyxl.formatting.rule import FormulaRule
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.table import Table

import zoe
from tests.corpora.pair_layouts import cases

PAIRS = cases(first_wins=0.85, longer_wins=0.7)


def votes():
    sheet = openpyxl.Workbook().active
    sheet.append(["prompt", "response_a", "response_b", "winner"])
    for p, a, b, w in PAIRS:
        sheet.append([p, a, b, "AB"[w]])
    return sheet


def repaired(folder, sheet, **options):
    sheet.parent.save(folder / "votes.xlsx")
    notes = []
    repair = zoe.repair(zoe.load(folder / "votes.xlsx"), **options)
    repair.write(folder / "copy.xlsx", tell=notes.extend)
    return repair, openpyxl.load_workbook(folder / "copy.xlsx").active, " ".join(notes)


def described(sheet):
    return {
        (row[0].value, cell.value): (
            cell.hyperlink and cell.hyperlink.target,
            cell.comment and cell.comment.text,
            sheet.row_dimensions[cell.row].height,
        )
        for row in sheet
        for cell in row[:3]
    }


@pytest.mark.parametrize("match_length", [False, True])
def test_links_comments_and_heights_stay_with_their_texts(tmp_path, match_length):
    sheet = votes()
    for row in range(2, len(PAIRS) + 2):
        sheet.cell(row, 2).comment = Comment(f"Note {row}", "Ann")
        sheet.cell(row, 1).hyperlink = f"https://example.org/prompt/{row}"
        sheet.cell(row, 3).hyperlink = f"https://example.org/response/{row}"
        sheet.row_dimensions[row].height = 20 + row
        sheet.cell(row, 5).hyperlink = "https://example.org/"
        sheet.cell(row, 5).value = ""
    repair, copy, _ = repaired(tmp_path, sheet, match_length=match_length)
    assert repair.counts["changed"] and copy.max_row == sheet.max_row - repair.counts["dropped"]
    assert described(copy).items() <= described(sheet).items()
    stored = openpyxl.load_workbook(tmp_path / "copy.xlsx", read_only=True).active  # else a link fills its empty cell
    assert copy["E2"].hyperlink and not any(any(row[4:]) for row in stored.values)


def test_ranges_shrink_with_their_rows_and_what_may_not_is_named(tmp_path):
    sheet, last = votes(), len(PAIRS) + 1
    sheet["E1"], sheet["E2"] = "topic", "Rivers"
    sheet.merge_cells(f"E2:E{last}")
    sheet.add_table(Table(displayName="Votes", ref=f"A1:D{last}"))
    sheet.add_data_validation(DataValidation("list", formula1='"A,B"', sqref=f"D2:D{last}"))
    sheet.conditional_formatting.add(f"B2:B{last}", FormulaRule([f"$D2=$D${last + 1}"]))
    sheet.parent.defined_names["winners"] = DefinedName("winners", attr_text=f"Sheet!$D$2:$D${last}")
    sheet.print_area = f"A1:E{last}"
    sheet.add_chart(BarChart(), "G1")
    repair, copy, notes = repaired(tmp_path, sheet, match_length=True)
    end = last - repair.counts["dropped"]
    assert end < last and copy["E2"].value == "Rivers" and str(copy.merged_cells) == f"E2:E{end}"
    assert copy.tables["Votes"].ref == copy.tables["Votes"].autoFilter.ref == f"A1:D{end}"
    assert str(copy.data_validations.dataValidation[0].sqref) == f"D2:D{end}"
    assert list(copy.conditional_formatting[f"B2:B{end}"][0].formula) == [f"$D2=$D${end + 1}"]
    assert copy.parent.defined_names["winners"].value == f"Sheet!$D$2:$D${end}"
    assert copy.print_area.endswith(f"$E${end}") and "other rows: charts" in notes


def test_pairs_that_share_a_merged_model_keep_their_order(tmp_path):
    sheet = votes()
    sheet["E1"], sheet["F1"], sheet["E2"], sheet["F2"] = "model_a", "model_b", "small", "large"
    sheet.merge_cells("E2:E9")
    sheet.merge_cells("F2:F9")
    repair, copy, _ = repaired(tmp_path, sheet)
    assert repair.counts["held"] == 8 and list(copy.values)[:9] == list(sheet.values)[:9]


def test_comments_follow_options_in_columns_and_rows_of_one_split(tmp_path):
    sheet = openpyxl.Workbook().active
    sheet.append(["question", "A", "B", "C", "answer", "split"])
    for n in range(30):
        sheet.append([f"Which is river {n}?", f"Nile {n}", f"Alps {n}", f"Gobi {n}", "A", ["train", "test"][n % 2]])
        sheet.cell(n + 2, 2).comment = Comment(f"Nile {n}", "Ann")
        sheet.cell(n + 2, 3).hyperlink = f"https://example.org/Alps {n}"
    sheet.parent.save(tmp_path / "quiz.xlsx")
    zoe.repair(zoe.load(tmp_path / "quiz.xlsx", split="test")).write(tmp_path / "copy.xlsx", tell=lambda notes: None)
    cells = [cell for row in openpyxl.load_workbook(tmp_path / "copy.xlsx").active for cell in row]
    commented, linked = [cell for cell in cells if cell.comment], [cell for cell in cells if cell.hyperlink]
    assert len(commented) == len(linked) == 15 and {cell.column for cell in commented} == {2, 3, 4}
    assert all(cell.comment.text == cell.value for cell in commented)
    assert all(cell.hyperlink.target.endswith(cell.value) for cell in linked)
