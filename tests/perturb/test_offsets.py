"""Offsets follow a repaired text, in each tool's layout. Numbers that only look like offsets stay."""

import json

import openpyxl
import pytest

import zoe
from tests.corpora.tables import as_csv, as_json_lines, as_xlsx, save

PHRASE = "am fond of"


def label_studio(text, start, end):
    value = {"start": start, "end": end, "text": text[start:end], "labels": ["X"]}
    result = [{"from_name": "label", "to_name": "text", "type": "labels", "value": value}]
    tasks = {"annotations": [{"completed_by": 1, "result": result}], "predictions": [{"result": result}]}
    return {"id": 1, "data": {"text": text}, **tasks}


def chat(text, **fields):
    rules = {"role": "system", "content": "We like rules a lot.", **({"spans": [[8, 13, "X"]]} if fields else {})}
    return [rules, {"role": "user", "content": text, **fields}, {"role": "assistant", "content": "Fine, we all do."}]


def utf16(text):
    return len(text.encode("utf-16-le")) // 2


FIELDS = {
    "objects": lambda t, s, e: {"spans": [{"start": s, "end": e, "label": "like"}]},
    "quoted": lambda t, s, e: {"mentions": [{"beginOffset": s, "endOffset": e, "surface": t[s:e]}]},
    "doccano": lambda t, s, e: {"entities": [{"id": 3, "start_offset": s, "end_offset": e, "label": "X"}]},
    "triples": lambda t, s, e: {"entities": [[s, e, "X"]]},
    "pairs": lambda t, s, e: {"meta": {"offsets": [[s, e]]}},
    "a mention's place": lambda t, s, e: {"mentions": [{"entity": "city", "location": [s, e]}]},
    "joined": lambda t, s, e: {"slots": f"{s}:{e}:city,{s}:{e}:place/name2"},
    "sequences": lambda t, s, e: {"ner": {"start": [s], "end": [e], "text": [t[s:e]]}},
    "lengths": lambda t, s, e: {"entities": [{"offset": s, "length": e - s}]},
    "inclusive": lambda t, s, e: {"entities": [{"start": s, "end": e - 1, "entity": t[s:e]}]},
    "flat": lambda t, s, e: {"aspect": t[s:e], "from": float(s), "to": float(e)},
    "start alone": lambda t, s, e: {"target_word": t[s:e], "target_offset": s},
    "utf-16": lambda t, s, e: {"spans": [{"start": utf16(t[:s]), "end": utf16(t[:e]), "text": t[s:e]}]},
    "spelt out": lambda t, s, e: {"spans": repr([{"start": s, "end": e, "text": t[s:e]}])},
    "another cell's": lambda t, s, e: {"note": "Some more about Oslo", "note_spans": [{"start": 16, "end": 20}]},
    "seconds": lambda t, s, e: {"start": 9, "end": 11, "start_time": 0, "end_time": 30},
    "times of which some are whole": lambda t, s, e: {"start": 4.0, "end": 8.0 if t[s:e] == "Paris" else 8.25},
    "classes": lambda t, s, e: {"labels": [4, 8], "price_range": [4, 8]},
    "token numbers": lambda t, s, e: {"spans": [{"start": s, "end": e, "token_start": 9, "token_end": 14}]},
}
LAYOUTS = {
    **{name: lambda t, s, e, fields=fields: {"text": t, **fields(t, s, e)} for name, fields in FIELDS.items()},
    "label studio": label_studio,
    "second text": lambda t, s, e: {"premise": "So it is.", "hypothesis": t, "spans": [{"start": s, "end": e}]},
    "in a message": lambda t, s, e: {"messages": chat(t, spans=[[s, e, "X"]])},
    "by turn": lambda t, s, e: {"messages": chat(t), "spans": [{"turn": 1, "start": s, "end": e}]},
}


def rows(layout, verb):
    text = f"😀 I {verb} Paris in spring."
    quotes = ["Paris", f"{verb} Paris", "spring", verb]
    return [layout(text, text.index(quote), text.index(quote) + len(quote)) for quote in quotes]


def repair(path):
    return zoe.rewrite(path, "like", [PHRASE], pos="any")


@pytest.mark.parametrize("name", LAYOUTS)
def test_offsets_and_their_quotes_follow_the_text(tmp_path, name):
    before, after = (as_json_lines(rows(LAYOUTS[name], verb)) for verb in ("like", PHRASE))
    result = repair(save(tmp_path / "a.jsonl", before))
    assert (result.content(".jsonl").decode(), result.warnings(".jsonl")) == (after, [])


def grid(verb):
    def layout(text, start, end):
        return [text, json.dumps([{"start": start, "end": end, "text": text[start:end], "labels": ["X"]}]), start, end]

    return [["text", "spans", "span_start", "span_end"], *rows(layout, verb)]


def test_offsets_in_the_cells_of_a_grid(tmp_path):
    assert repair(save(tmp_path / "a.csv", as_csv(grid("like")))).content(".csv").decode() == as_csv(grid(PHRASE))
    repair(save(tmp_path / "a.xlsx", as_xlsx(Data=grid("like")))).write(tmp_path / "b.xlsx")
    assert list(map(list, openpyxl.load_workbook(tmp_path / "b.xlsx").active.values)) == grid(PHRASE)


def test_a_span_may_be_part_of_a_word(tmp_path):
    result = repair(save(tmp_path / "a.jsonl", as_json_lines([{"text": "I like Paris.", "spans": [[7, 10, "X"]]}] * 2)))
    assert result.rows[0]["spans"] == [[13, 16, "X"]]


def test_spans_that_count_words_stay_and_are_named(tmp_path):
    row = {"text": "People like Paris.", "entities": [{"start": 2, "end": 3}]}
    result = repair(save(tmp_path / "a.jsonl", as_json_lines([row, row])))
    with pytest.warns(UserWarning, match=r"did not move with it: entities\.start"):
        result.write(tmp_path / "b.jsonl")
    assert result.rows[0]["entities"] == row["entities"]


def test_long_ids_stay_apart_in_a_workbook(tmp_path):
    rows = [{"id": 2**60 + number, "text": "I like it.", "label": "a"} for number in range(3)]
    path = save(tmp_path / "a.jsonl", as_json_lines(rows))
    zoe.rewrite(path, "like", [PHRASE], pos="any").write(tmp_path / "b.xlsx")
    ids = [row[0] for row in openpyxl.load_workbook(tmp_path / "b.xlsx").active.values]
    assert ids[1:] == [str(row["id"]) for row in rows]
