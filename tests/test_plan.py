import json
import shutil
from dataclasses import replace

import pytest

import zoe
from tests.builders import quac_file, quick_plan
from zoe.models.device import Device, choose_device, default_model
from zoe.models.files import read_shape, read_tokenizer
from zoe.models.prompts import Encoder
from zoe.store.spec import Settings, parse_settings


def encoder_for(model, **settings):
    return Encoder(read_tokenizer(model), Settings(**settings))


def test_the_limit_cuts_the_document_and_never_the_question(tiny_model):
    examples = [example for example in zoe.load("demo-qa").examples() if example.history][:60]
    encoder = encoder_for(tiny_model, max_input_tokens=56)
    prompts = encoder.prompts(examples)
    for example, prompt in zip(examples, prompts, strict=True):
        text = encoder.decode(prompt.ids)
        assert (len(prompt.ids), prompt.ids[-1]) == (56, 1)
        assert encoder.decode(encoder.target(example.question)) in text
        assert prompt.evidence_cut == (encoder.decode(encoder.target(example.target)) not in text.split("Passage")[1])
    assert {prompt.evidence_cut for prompt in prompts} == {True, False}


def test_a_special_token_in_a_corpus_is_text(flan_small):
    example = replace(next(zoe.load("demo-qa").examples()), question="Is </s> the end?")
    (prompt,) = encoder_for(flan_small).prompts([example])
    assert prompt.ids.count(1) == 1


def test_a_cut_target_has_no_end_token(tiny_model):
    encoder = encoder_for(tiny_model, max_new_tokens=3)
    assert encoder.target("The market")[-1] == 1
    assert 1 not in encoder.target("The market opens every Monday")


def test_the_plan_counts_cut_evidence_by_position(tiny_model):
    plan = quick_plan(tiny_model, max_input_tokens=60, test_size=None)
    cut = {row["position"]: row["cut"] / row["examples"] for row in plan.evidence_cut}
    assert cut["4"] == 1
    assert cut["0"] < 0.2
    assert any("cuts the evidence" in note for note in plan.notes)
    assert "The answer limit of 3 tokens cuts 50 of 50 targets." in quick_plan(tiny_model, max_new_tokens=3).notes


def test_own_data_is_trained_on_as_it_is_and_unknown_words_are_flagged(tiny_model, tmp_path):
    plan = quick_plan(tiny_model, corpus=quac_file(tmp_path / "mine.json", [[0, 5]] * 60))
    assert plan.settings.train_on == "all"
    assert any("unknown to this model" in note for note in plan.notes)
    assert any("simulation" in note for note in quick_plan(tiny_model).notes)


def test_estimates_grow_with_the_work(tiny_model):
    plans = (quick_plan(tiny_model, ["base", "ft", "zoe"], epochs=epochs) for epochs in (1, 3))
    one, three = ({cell.method: seconds for cell, seconds in plan.seconds.items()} for plan in plans)
    assert three["base"] == one["base"] < one["ft"] < one["zoe"] < three["zoe"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"max_input_tokens": 10}, "no room for its document"),
        ({"max_input_tokens": 25}, "cuts the evidence of every training example"),
        ({"task": "poetry"}, "no task 'poetry'"),
        ({"methods": ["ft", "magic"]}, "no method 'magic'"),
        ({"methods": []}, "at least one method"),
    ],
)
def test_impossible_plans_are_refused(tiny_model, settings, message):
    with pytest.raises(zoe.InputError, match=message):
        quick_plan(tiny_model, **settings)


@pytest.mark.parametrize(
    "values", [{"alpha": 1}, {"lr": 0}, {"lr": float("nan")}, {"train_size": 0}, {"device": "tpu"}, {"speed": 2}]
)
def test_impossible_settings_are_refused_by_name(values):
    with pytest.raises(zoe.InputError, match=next(iter(values)).replace("_", " ")):
        parse_settings(values)


@pytest.mark.parametrize(
    ("config", "message"),
    [({"is_encoder_decoder": False}, "not a model that writes text"), ({"d_model": 2**20}, "needs about [0-9,]+ GB")],
)
def test_unsuitable_models_are_refused(tiny_model, tmp_path, config, message):
    path = shutil.copytree(tiny_model, tmp_path / "model") / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | config))
    with pytest.raises(zoe.InputError, match=message):
        quick_plan(str(path.parent))


def test_pickled_weights_and_missing_folders_are_refused(tiny_model, tmp_path):
    folder = shutil.copytree(tiny_model, tmp_path / "model")
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    with pytest.raises(zoe.InputError, match="pickled"):
        quick_plan(str(folder))
    with pytest.raises(zoe.InputError, match="neither a folder nor"):
        quick_plan(str(tmp_path / "gone"))


def test_the_size_estimate_is_flan_t5_smalls(flan_small):
    assert read_shape(flan_small).parameters == pytest.approx(77e6, rel=0.1)


@pytest.mark.parametrize(
    ("kind", "memory", "threads", "size"),
    [
        ("cuda", 23.6, 8, "large"),
        ("cuda", 12, 8, "base"),
        ("cuda", 4, 8, "small"),
        ("mps", 16, 8, "base"),
        ("cpu", 24, 2, "small"),
        ("cpu", 64, 32, "base"),
    ],
)
def test_the_default_model_suits_the_machine(kind, memory, threads, size):
    assert default_model(Device(kind, "", memory, "fp32", threads, 1)) == f"google/flan-t5-{size}"


def test_auto_takes_the_best_device_and_a_missing_one_is_refused():
    gpu, cpu = (Device(kind, "", 24, "fp32", 2, 1) for kind in ("cuda", "cpu"))
    assert (choose_device("auto", [gpu, cpu]), choose_device("cpu", [gpu, cpu])) == (gpu, cpu)
    with pytest.raises(zoe.InputError, match="no CUDA device"):
        choose_device("cuda", [cpu])


def test_a_gpu_is_chosen_by_its_number_and_processes_need_one_each():
    devices = [Device("cuda", "", 24, "fp32", 2, 1, index) for index in range(2)]
    assert choose_device("cuda:1", devices) == devices[1]
    assert choose_device("auto", devices, count=2) == devices[0]
    for arguments, cause in ((("auto", 3), "has 2"), (("bf16", 1), "no bf16")):
        with pytest.raises(zoe.InputError, match=cause):
            choose_device("auto", devices, *arguments)
