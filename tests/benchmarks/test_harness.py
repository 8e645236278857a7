import pytest

import zoe
from benchmarks.harness.parts import HarnessTrial, agreement_of
from tests.models.test_choosing import saved
from tests.models.test_continuations import random_model
from tests.models.test_reasoning import template, tokenizers_with

# It stands in for lm-eval, and always favours the first label.
_MODULES = {
    "api/instance.py": "def Instance(kind, document, arguments, index):\n    return arguments\n",
    "models/huggingface.py": """
class HFLM:
    def __init__(self, model, **options): pass
    def apply_chat_template(self, messages): return messages[0]["content"]
    def loglikelihood(self, requests, **options): return [(-ord(label), False) for _, label in requests]
""",
}


def test_agreement_is_among_the_labels_and_counts_a_different_choice():
    found = agreement_of([[0.1, 0.3], [0.3, 0.1]], [[0.05, 0.15], [0.1, 0.3]])
    assert found == {"prompts": 2, "same_choices": 1, "largest_difference": pytest.approx(0.5)}


@pytest.mark.slow
def test_both_sides_get_every_rotation(tmp_path):
    _, tokenizer = tokenizers_with(template("''"))
    model = str(saved(tmp_path / "model", random_model("llama", vocab_size=len(tokenizer)), tokenizer))
    for name, source in _MODULES.items():
        (file := tmp_path / "peers" / "lm_eval" / name).parent.mkdir(parents=True)
        file.write_text(source)
    result = HarnessTrial(zoe.load("demo-choices"), model, tmp_path / "peers", tmp_path).rotations(2, 1, [1, 2])
    assert (result["questions"], result["prompts"], list(result["lm_eval"]["tried"])) == (2, 8, ["1", "2"])
    assert result["largest_difference"] > 0
