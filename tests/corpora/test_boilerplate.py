import pytest

import zoe
from tests.corpora.tables import as_json_lines, save

FOOTER = "Was this helpful? All rights reserved."


def body(number):
    return [f"Ann{number} owns it.", f"Bo{number} left.", f"Cy{number} sang."]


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
