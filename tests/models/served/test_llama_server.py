"""Against llama.cpp's own server, with SmolLM2-135M-Instruct."""

import os
import shutil
import subprocess
import time

import psutil
import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from benchmarks.to_gguf import SMALLEST, convert
from tests.builders import ROOT
from tests.models.served.asking import KEY, chat, choose, opened
from zoe.core.errors import RunError
from zoe.models.answerer import WholeChat

pytestmark = pytest.mark.slow
OPTIONS = ["Paris", "Rome", "Oslo"]
QUESTION = "What is the capital of France?\nA. {}\nB. {}\nC. {}\nAnswer with the letter."


@pytest.fixture
def address(tmp_path):
    """The server may still be loading its model."""
    folders = os.pathsep.join([str(ROOT / ".venv" / "llama" / "bin"), os.environ["PATH"]])
    program = shutil.which("llama-server", path=folders)
    if program is None:
        pytest.skip("needs llama-server, which `make llama` installs")
    model, log = tmp_path / "small.gguf", tmp_path / "server.log"
    convert(SMALLEST, model)
    options = ["--host", "127.0.0.1", "--port", "0", "-c", "256", "-np", "1", "-t", "1", "--api-key", KEY]
    with log.open("wb") as output:
        server = subprocess.Popen([program, "-m", model, *options], stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 60
        while not (listening := [found for found in psutil.Process(server.pid).net_connections() if not found.raddr]):
            assert server.poll() is None and time.monotonic() < deadline, log.read_text(encoding="utf-8")
            time.sleep(0.02)
        yield f"http://127.0.0.1:{listening[0].laddr.port}/v1"
    finally:
        server.kill()
        server.wait()
        model.unlink()


def test_the_server_answers_as_transformers_does_and_its_refusals_are_understood(address):
    """One test, so that one worker converts the model."""
    answerer = opened(address, KEY, max_new_tokens=6)
    questions = [QUESTION.format(*OPTIONS[shift:], *OPTIONS[:shift]) for shift in range(3)]
    replies = [choose(answerer, question, "ABC") for question in questions]

    tokenizer = AutoTokenizer.from_pretrained(SMALLEST)
    model = AutoModelForCausalLM.from_pretrained(SMALLEST, dtype=torch.float32)

    def encoded(text):
        messages = [{"role": "user", "content": text}]
        return tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_tensors="pt")

    for question, reply in zip(questions, replies, strict=True):
        with torch.no_grad():
            expected = model(**encoded(question)).logits[0, -1].softmax(0)[tokenizer.convert_tokens_to_ids([*"ABC"])]
        assert reply.probabilities == pytest.approx(expected.tolist(), abs=0.01)
        assert reply.text[0] == "ABC"[expected.argmax()]

    prompt = encoded("Describe Paris.")
    written = model.generate(**prompt, max_new_tokens=6, do_sample=False)[0, prompt["input_ids"].shape[1] :]
    assert answerer.generate([chat("Describe Paris.")]) == [tokenizer.decode(written)]
    assert answerer.notes() == ["Asked for small, the server answered as small.gguf."]

    calling = {"role": "assistant", "tool_calls": [{"function": {"name": "look", "arguments": {}}}]}
    messages = [{"role": "user", "content": "Weather?"}, calling, {"role": "tool", "content": "Rain"}]
    assert answerer.generate([WholeChat.of({"messages": messages})])[0] and len(answerer.notes()) == 1

    assert choose(answerer, "word " * 300).failure == "were too long for the server"
    assert choose(opened(address.removesuffix("/v1"), KEY, max_new_tokens=1), questions[0], "ABC").probabilities
    for key, said in [("sk-not-the-key", "refused the key"), (None, "wants a key")]:
        with pytest.raises(RunError, match=said):
            choose(opened(address, key))
