"""A stage's batches, asked side by side and stored as they arrive."""

import threading
import time
from types import SimpleNamespace

import pytest

from zoe.core.errors import RunError
from zoe.models.answerer import Answerer, NoAnswer
from zoe.store.run import Run
from zoe.training.asking import AskedStage
from zoe.training.journal import MissingAnswer, notes_on_answers


class Scripted(Answerer):
    def __init__(self, answer=str, side_by_side=4, noted=()):
        self.answer, self.side_by_side, self.noted, self.asked = answer, side_by_side, noted, []

    def generate(self, chats):
        self.asked += chats
        return list(map(self.answer, chats))

    def notes(self):
        return list(self.noted)


@pytest.fixture
def run(tmp_path):
    return Run(tmp_path / "run")


def ask(run, answerer, count=20, reports=None):
    tracker = SimpleNamespace(report=lambda *report: reports is None or reports.append(report))
    stage = AskedStage(run, answerer, tracker, "Asking", answerer.generate, range(count))
    return stage.results([[index] for index in range(count)], {})


def test_a_slow_call_holds_up_no_other_and_the_limit_holds(run):
    in_flight, peaks, last_is_asked = [], [], threading.Event()

    def answer(number):
        in_flight.append(number)
        peaks.append(len(in_flight))
        if number == 39:
            last_is_asked.set()
        assert last_is_asked.wait(30) if number == 0 else not time.sleep(0.01)
        in_flight.remove(number)
        return str(number)

    assert ask(run, Scripted(answer), 40) == list(map(str, range(40)))
    assert max(peaks) == 4


def test_answers_in_flight_outlast_an_error_and_a_resume_asks_for_the_rest(run):
    together = threading.Barrier(4, timeout=30)

    def answer(number):
        together.wait()
        if number == 1:
            raise RunError("The key is wrong.")
        time.sleep(0.2)
        return str(number)

    with pytest.raises(RunError, match="The key is wrong"):
        ask(run, failing := Scripted(answer, noted=["It has no seed."]))
    assert ask(run, resumed := Scripted(noted=["It thinks."])) == list(map(str, range(20)))
    assert (sorted(failing.asked), sorted(resumed.asked)) == ([0, 1, 2, 3], [1, *range(4, 20)])
    assert notes_on_answers(run) == ["It has no seed.", "It thinks."]


@pytest.mark.parametrize("side_by_side", [1, 4])
def test_a_torn_line_costs_one_answer_and_a_missing_answer_keeps_its_reason(run, side_by_side):
    def answer(number):
        if number == 2:
            raise NoAnswer("were cut off")
        return str(number)

    ask(run, Scripted(answer, 1))
    journal = run.scratch / "asking.jsonl"
    journal.write_bytes(journal.read_bytes()[:-4])
    for expected in ([19], []):
        results = ask(run, resumed := Scripted(str, side_by_side))
        assert (resumed.asked, results[19]) == (expected, "19")
        assert isinstance(results[2], MissingAnswer) and results[2].reason == "were cut off"


def test_side_by_side_progress_is_not_written_for_each_answer(run):
    ask(run, Scripted(), 300, reports := [])
    assert (reports[0][1], reports[-1][1]) == (0, 300) and len(reports) < 100
