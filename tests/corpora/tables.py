"""Write rows in each kind of file."""

import csv
import io
import json
from pathlib import Path

import openpyxl

CASES = Path(__file__).parents[1] / "cases"


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def as_json_lines(objects):
    return "".join(json.dumps(item, ensure_ascii=False) + "\n" for item in objects)


def as_objects(rows):
    return [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]


def as_xlsx(**sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
        for cell in (cell for row in sheet.iter_rows() for cell in row if cell.data_type == "f"):
            cell.data_type = "s"
    content = io.BytesIO()
    workbook.save(content)
    return content.getvalue()


def messages(*turns):
    return [{"role": role, "content": text} for role, text in turns]


def chats(corpus):
    return [[(turn.role, turn.text) for turn in dialogue.turns] for dialogue in corpus.usable()]
