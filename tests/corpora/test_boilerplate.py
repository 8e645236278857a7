import pytest

import zoe
from tests.corpora.tables import as_json_lines, save

FOOTER = "Was this helpful? All rights reserved."


def body(number):
    where = "in the old town by the river, long before the new bridge was built"
    return [f"Ann{number} owned it {where}.", f"Bo{number} left {where}.", f"Cy{number} sang {where}."]


@pytest.fixture
def units(tmp_path):
    def of_the_first(form, answer=lambda n: body(n)[n % 3], **columns):
        rows = [
            {"context": form.format(" ".join(body(n))), "question": "Who?", "answer": answer(n), **columns}
            for n in range(12)
        ]
        return next(zoe.load(save(tmp_path / "a.jsonl", as_json_lines(rows))).examples()).unit_texts

    return of_the_first


def test_a_constant_header_or_footer_is_no_place(units):
    assert units(f"Welcome to our help pages. {{}} {FOOTER}") == body(0)


def test_a_constant_sentence_that_holds_answers_is_a_place(units):
    assert units("{} We shut at noon.", lambda n: "noon" if n % 3 else f"Ann{n}") == [*body(0), "We shut at noon."]


def test_a_header_stays_where_the_files_indices_count_it(units):
    assert units(f"Welcome. {{}} {FOOTER}", lambda n: f"Ann{n}", evidence_index=1) == ["Welcome.", *body(0)]


def test_stock_sentences_that_are_much_of_a_document_are_places_and_so_a_bias(tmp_path):
    rows = [
        {
            "context": f"The shop opens early. It sells toys. Parking is free. Ann{n} runs it. Bo{n} built it.",
            "question": "Who?",
            "answer": f"Ann{n}" if n % 2 else f"Bo{n}",
        }
        for n in range(200)
    ]
    finding = zoe.audit(save(tmp_path / "a.jsonl", as_json_lines(rows)), "position")
    assert (finding.verdict, finding.settings["biased_place"]) == ("strong", "last two")
