import pytest
import torch
from sklearn.metrics import f1_score

import zoe
from tests.builders import NOUNS, ROOT, opinions, write_table
from tests.training.test_training import execute_until
from zoe.core.records import LabelledText
from zoe.corpora.labelled_view import labelled_texts
from zoe.execute import execute
from zoe.experiments.perturbation.grid import cells_of
from zoe.models.classifiers import ClassifierConfig
from zoe.models.classifiers.neural import BiLstm
from zoe.store.library import find_run, own_runs
from zoe.store.run import Run

pytestmark = pytest.mark.usefixtures("tagger", "inline_worker")

CASES = ROOT / "tests" / "cases"


def grid_of(finding):
    return {(row["trained_on"], row["tested_on"]): row["value"] for row in finding.tables["grid"]}


def test_a_planted_dependence_is_found(tmp_path):
    finding = zoe.perturb_test(opinions(tmp_path / "a.csv"), phrases=["adore"])
    figures = finding.figures
    assert (finding.verdict, grid_of(finding)["original", "original"]) == ("strong", 1)
    assert figures["changed_drop"].value > figures["largest_drop"].value > figures["largest_control_drop"].high
    assert "leans on this wording" in finding.summary


def test_the_thesaurus_shrinks_the_demos_planted_dependence():
    finding = zoe.perturb_test("demo-dialogues", controls=["contractions"])
    figures = finding.figures
    left = max(row["value"] for row in finding.tables["drops"] if row["trained_on"] == "thesaurus")
    assert figures["largest_drop"].value > figures["largest_thesaurus_drop"].value == pytest.approx(left)
    assert "Thesaurus training raises" in finding.summary
    assert "drop is left, with 'love'" in finding.summary
    assert any("'contractions' changes no test text" in warning for warning in finding.warnings)
    assert min(figures["largest_drop"].low, figures["drop_recovered"].low, figures["thesaurus_gain"].low) > 0


def test_a_model_that_ignores_the_word_has_no_drop(tmp_path):
    finding = zoe.perturb_test(opinions(tmp_path / "a.csv", planted=False, count=900), controls=[])
    assert (finding.verdict, finding.withheld, len(finding.tables["grid"])) == ("none", None, 2 * 5)


def test_the_grid_equals_scikit_learns_f1_and_no_group_is_cut():
    finding = zoe.perturb_test("demo-dialogues", phrases=["love"], controls=["typos"])
    for run in map(find_run, finding.settings["runs"]):
        for name, cell in cells_of(run).items():
            expected = f1_score([text.label for text in cell.texts], cell.predicted, average="weighted")
            assert grid_of(finding)[run.about.trained_on, name] == pytest.approx(expected)
    groups = [{text.group for text in run.texts(part)} for part in ("train", "dev", "test")]
    assert ([len(part) for part in groups], len(set().union(*groups))) == ([480, 60, 60], 600)
    assert sum(row["test"] for row in finding.tables["label_counts"]) == len(run.texts("test"))


def test_ccpes_sentences_take_their_leftmost_spans_label(corpora):
    corpus = zoe.load(corpora / "ccpe" / "sample-annotated.json")
    texts = list(labelled_texts(corpus))
    assert {"NONE", "MOVIE_OR_SERIES"} <= {text.label for text in texts}
    assert all(text.label == min(text.spans, key=lambda mark: mark.span.start).label for text in texts if text.spans)


def test_a_function_is_a_perturbation_and_an_unseen_file_is_scored(tmp_path):
    unseen = write_table(tmp_path / "b.csv", ("text", "label"), ("I like it.", "Yes"), ("I like that.", "NO"))
    changes = {"no verb": lambda text: text.replace("like ", "")}
    finding = zoe.perturb_test(opinions(tmp_path / "a.csv"), perturbations=changes, controls=[], out_of_sample=unseen)
    assert (finding.settings["word"], finding.settings["phrases"]) == (None, ["no verb"])
    assert grid_of(finding)["original", "out-of-sample"] == pytest.approx(1 / 3)


def test_the_command_prints_the_grid_and_warns_of_overlap(call, tmp_path):
    flags = ["--with", "really love", "--train-with", "loved", "--control", "none"]
    printed = call("perturb", "test", opinions(tmp_path / "a.csv"), *flags)
    assert "overlap" in printed.err
    assert "linear, thesaurus data" in printed.out
    assert call("runs", "show", own_runs()[0].id, "--json")["finding"]["kind"] == "perturbation"


def test_the_bilstm_equals_torchs_own_on_packed_texts():
    spec = ClassifierConfig(model="bilstm", labels=("a", "b"), is_trained=False, max_input_tokens=128)
    texts = [LabelledText(id="", split="", group="", text=text) for text in ("a b c a", "b", "c b a")]
    ours, theirs = BiLstm(spec, texts, torch.device("cpu")).eval(), torch.nn.LSTM(64, 128, 2, bidirectional=True)
    theirs.load_state_dict(
        {
            name.replace("l0", f"l{layer}") + suffix: weight
            for suffix, layers in (("", ours.onwards), ("_reverse", ours.backwards))
            for layer, lstm in enumerate(layers)
            for name, weight in lstm.state_dict().items()
        }
    )
    embedded = [ours.embedding(torch.tensor(tokens["input_ids"])) for tokens in ours.encode(texts)]
    last = theirs(torch.nn.utils.rnn.pack_sequence(embedded, enforce_sorted=False))[1][0]
    torch.testing.assert_close(
        ours(ours.encode(texts)), ours.output(torch.cat([last[-2], last[-1]], dim=1)), rtol=1e-4, atol=1e-5
    )


def test_the_bilstm_learns_and_resumes_exactly(tmp_path, monkeypatch):
    path, flags = opinions(tmp_path / "a.csv", count=200), {"epochs": 3, "lr": 0.01, "checkpoint_seconds": 0}
    finding = zoe.perturb_test(path, models="bilstm", phrases=["adore"], train_phrases=[], controls=[], **flags)
    assert grid_of(finding)["original", "original"] > 0.9
    (unbroken,) = own_runs()
    again = Run.create(
        unbroken.folder.with_name("again"),
        unbroken.about,
        {name: unbroken.texts(name) for name in ("train", "dev", "test", "test-1")},
    )
    execute_until(again, "Training epoch 2", monkeypatch, done=2)
    execute(again)
    assert (again.rows("loss"), again.rows("predictions")) == (unbroken.rows("loss"), unbroken.rows("predictions"))


def test_an_encoder_is_tuned_and_then_tested_as_it_is(tmp_path, tiny_encoder):
    path, changes = opinions(tmp_path / "a.csv"), {"phrases": ["adore"], "train_phrases": [], "controls": []}
    tuned = grid_of(zoe.perturb_test(path, models=tiny_encoder, lr=0.01, **changes))
    weights = own_runs()[0].weights
    assert tuned["original", "original"] > 0.9
    renamed = tmp_path / "b.csv"
    renamed.write_text(path.read_text().replace(",yes", ",Good").replace(",no", ",NO"))
    with pytest.raises(zoe.InputError, match="--label 'yes=Good'"):
        zoe.perturb_test(renamed, models=weights, **changes)
    as_it_is = zoe.perturb_test(path, models=weights, **changes)
    assert as_it_is.figures["largest_drop"].n == 600
    assert ("as it is" in as_it_is.checked, set(as_it_is.tables["label_counts"][0])) == (True, {"label", "test"})
    assert "train" not in as_it_is.summary
    tested = {(row["tested_on"], row["id"], row["label"]) for row in own_runs()[1].rows("predictions")}
    assert {tuple(row.values()) for row in own_runs()[0].rows("predictions")} < tested
    paired = zoe.perturb_test(renamed, models=weights, labels={"yes": "good"}, **changes)
    assert grid_of(paired)["as it is", "original"] > 0.9


def test_one_changed_text_is_too_little_and_passes_no_gate(call):
    command = ["perturb", "test", CASES / "one-changed-text.csv", "--with", "enjoy", "--control", "none"]
    finding = call(*command, "--json")
    assert (finding["status"], finding["verdict"]) == ("too_little_data", None)
    assert all(figure["high"] is None or figure["high"] > figure["low"] for figure in finding["figures"].values())
    for gate in ("--fail-on=strong", "--fail-if=largest_drop>0.1"):
        assert "no pass" in call(*command, gate, code=2).err


def test_a_rare_word_is_judged_on_the_texts_that_change(call):
    path = CASES / "verdicts" / "rare-word.csv"
    finding = zoe.perturb_test(path, phrases=["love"], controls=[])
    drop = finding.figures["accuracy_drop"]
    assert (finding.verdict, drop.value, drop.n) == ("strong", 1, 14)
    assert finding.figures["largest_drop"].value < 0.03
    assert "14 of 700" in finding.checked
    call("perturb", "test", path, "--with", "love", "--control", "none", "--fail-on", "strong", code=1)
    as_function = zoe.perturb_test(path, perturbations={"love": lambda text: text.replace("like", "love")}, controls=[])
    assert (as_function.verdict, as_function.figures["accuracy_drop"]) == ("strong", drop)


def test_a_change_beyond_the_input_limit_gives_no_pass(tmp_path):
    rows = [(f"{NOUNS[n % 2]} {n} " + "and so on " * 4 + "end", NOUNS[n % 2]) for n in range(300)]
    path, changes = write_table(tmp_path / "a.csv", ("text", "label"), *rows), {"x": lambda text: text[:-3] + "stop"}
    settings = {"epochs": 3, "lr": 0.01, "max_input_tokens": 8}
    finding = zoe.perturb_test(path, models="bilstm", perturbations=changes, controls=[], **settings)
    assert (finding.verdict, finding.left_out) == (None, {"the change lies beyond the input limit": 50})
    assert "input limit of 8 tokens" in finding.withheld


def test_a_phrase_that_fits_nowhere_is_refused_unless_it_is_a_default(tmp_path):
    rows = [(f"I would like the {NOUNS[n % 2]} from room {n}.", NOUNS[n % 2]) for n in range(60)]
    path = write_table(tmp_path / "a.csv", ("text", "label"), *rows)
    assert zoe.perturb_test(path, controls=[]).settings["phrases"] == ["love"]
    with pytest.raises(zoe.InputError, match="'cherish' fits none"):
        zoe.perturb_test(path, phrases=["love", "cherish"], controls=[])


def test_bad_input_is_refused_before_any_run(tmp_path):
    path = opinions(tmp_path / "a.csv", count=60)
    one_label = write_table(tmp_path / "b.csv", ("text", "label"), *((f"I like {n}.", "maybe") for n in range(9)))
    for corpus, options, cause in (
        (path, {"word": "zigzag"}, "never occurs"),
        (path, {"word": "room"}, "never as a verb"),
        (path, {"phrases": [" "]}, "phrase is empty"),
        (path, {"controls": ["nope"]}, "no control 'nope'"),
        (path, {"out_of_sample": one_label}, "labels don't match"),
        (path, {"perturbations": {"odd": len}}, "must return text"),
        (one_label, {}, "only one label"),
        ("demo-qa", {}, "needs labels"),
    ):
        with pytest.raises(zoe.InputError, match=cause):
            zoe.perturb_test(corpus, **options)
    assert own_runs() == []
