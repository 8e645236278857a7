import pytest

from zoe.text.patterns import dominant_patterns, opener_of, pattern_in, patterns_of, without_boilerplate

BELOW = "Below is an instruction that describes a task. Write a response that appropriately completes the request."


@pytest.mark.parametrize(
    "before",
    [
        *("", " \n", '"', "“", "**", "# ", "- ", "> ", "1. ", "12) ", "(a) ", "Q3. ", "😀 ", "<image>\n", "\ufeff"),
        *("Human: ", "\n\nHuman: ", "Q: ", "**Question 4:** ", "### Instruction:\n", "### Instruction\n", "<s>[INST] "),
        *(f"{BELOW}\n\n### Instruction:\n", f"{BELOW}\n\n", "[INST] <<SYS>>\nBe kind.\n<</SYS>>\n\n"),
        "<|im_start|>system\nBe kind.<|im_end|>\n<|im_start|>user\n",
        "<|begin_of_text|><|start_header_id|>user<|end_header_id|>\n\n",
        "### System:\nBe kind.\n\n### User:\n",
        "A chat between a curious user and an assistant. USER: ",
    ],
)
def test_what_stands_before_a_request_hides_no_opener(before):
    assert opener_of(f"{before}Name a river.") == "name"
    assert patterns_of([f"{before}Name a river."] * 5) == ["name a river"] * 5


@pytest.mark.parametrize(
    ("prompt", "opener", "pattern"),
    [
        ("What's the time now?", "what", "what's the time"),
        ("What’s the time now?", "what", "what's the time"),
        ("Don’t use the letter e.", "don't", "don't use the letter"),
        ("'Tis the season", "tis", "tis the season"),
        ("ＷＲＩＴＥ a poem", "write", "write a poem"),
        ("Écris un poème sur la mer", "écris", "écris un poème sur"),
        ("Напиши стих о море", "напиши", "напиши стих о море"),
        ("1、请写一首诗", "请", "请写一首"),
        ("3.5 times four is?", "3", "3 5 times four"),
        ("Sum up:\nUser: Hello", "sum", "sum up user hello"),
        ("Question the rule", "question", "question the rule"),
        ("Question:", "question", "question"),
        ("?!", "", ""),
    ],
)
def test_openers_and_patterns(prompt, opener, pattern):
    assert (opener_of(prompt), patterns_of([prompt] * 5)[0]) == (opener, pattern)
    assert pattern_in(prompt, ["name", pattern, opener]) == (pattern or None)
    assert pattern_in(prompt, [opener]) == (opener or None)


def test_a_pattern_is_as_long_as_many_share_it():
    prompts = [f"Write a poem about {topic}" for topic in "abcde"] + ["Write a list", "Write it", "Writers say so"]
    assert patterns_of(prompts)[4:] == ["write a poem about", "write a", "write", "writers"]
    assert pattern_in("Writers say so", ["write"]) is None


def test_dominant_patterns_do_not_depend_on_the_order():
    prompts = ["Write"] * 9 + ["Name", "List", "Give"] * 5 + ["?"] * 20
    assert dominant_patterns(prompts) == dominant_patterns(prompts[::-1]) == ["write", "give", "list"]
    assert dominant_patterns([f"word{number}" for number in range(50)]) == dominant_patterns([]) == []


@pytest.mark.parametrize(
    ("shared", "is_boilerplate"),
    [
        ("You are our tutor.\n", True),
        ("You are the tutor of our school. Answer in few words. ", True),
        ("Translate into French: ", False),
        ("Write a long and moving poem about the sea, and then ", False),
    ],
)
def test_only_whole_lines_or_sentences_that_all_share_are_boilerplate(shared, is_boilerplate):
    requests = ["Name a river.", "Name a lake.", "Note a sea."]
    prompts = [shared + request for request in requests]
    assert without_boilerplate(prompts) == (requests if is_boilerplate else prompts)
    assert without_boilerplate(prompts[:1] * 3) == prompts[:1] * 3
    assert without_boilerplate([]) == []


@pytest.mark.parametrize(
    "template",
    ["<|im_start|>system\nBot {}.<|im_end|>\n<|im_start|>user\n{}", "<s>[INST] <<SYS>>\nBot {}.\n<</SYS>>\n{}"],
)
def test_a_system_message_that_varies_is_no_opener(template):
    prompts = [template.format(*parts) for parts in enumerate(["Write a poem.", "Name a river."])]
    assert list(map(opener_of, without_boilerplate(prompts))) == ["write", "name"]
