"""Auditing and repairing retrieval chats, beside reading and writing them with `json`."""

import json
import shutil
from pathlib import Path
from random import Random

from benchmarks.speed.measure import apart, ratio, timed
from zoe import api
from zoe.audits.repairs import AnyRepair
from zoe.core.finding import Row
from zoe.corpora.origin import locate
from zoe.store.paths import home

SIZE = 100_000
_PASSAGES = 4


def chats(scratch: Path, rounds: int) -> list[Row]:
    path, copy = chats_file(scratch / "chats.jsonl", SIZE), scratch / "copy.jsonl"
    plain, ours, checked = [], [], []
    for _ in range(rounds):
        plain.append(apart("chats:with_json", path, copy).result)
        seconds = apart("chats:with_zoe", path, copy, True).result
        ours.append(seconds["repair"])
        checked.append(seconds["repair"] + seconds["after"])
    reworded = chats_file(path, SIZE // 10, form="The sources give it as {}.")
    slow = [apart("chats:with_zoe", reworded, copy, False).result["repair"]]
    slow_plain = [apart("chats:with_json", reworded, copy).result]
    large = apart("chats:with_zoe", chats_file(path, 10 * SIZE), copy, False)
    return [
        ratio(f"Auditing and repairing {SIZE:,} chats, over `json`", ours, plain, "≤ 5"),
        ratio("With an audit of the copy too", checked, plain, ""),
        ratio(f"{SIZE // 10:,} chats whose answers are no plain copies, over `json`", slow, slow_plain, ""),
        ratio(f"{10 * SIZE:,} chats over a tenth of them", [large.result["repair"]], [sum(ours) / rounds], "≤ 12"),
        ratio("Their peak memory", [large.peak_gb], [2], "< 1", "GB"),
    ]


def with_json(path: str, copy: str) -> float:
    def copied() -> None:
        with open(path, encoding="utf-8") as lines, open(copy, "w", encoding="utf-8") as output:
            for line in lines:
                output.write(json.dumps(json.loads(line)) + "\n")

    Path(copy).unlink(missing_ok=True)
    return timed(copied)[0]


def with_zoe(path: str, copy: str, audits_the_copy: bool) -> dict[str, float]:
    def repaired() -> AnyRepair:
        repair = api.repair(path)
        if repair.before.verdict != "strong":
            raise RuntimeError("The audit missed the bias.")
        repair.write(copy, tell=lambda notes: None)
        return repair

    shutil.rmtree(home() / "cache", ignore_errors=True)
    Path(copy).unlink(missing_ok=True)
    seconds, repair = timed(repaired)
    if not audits_the_copy:
        return {"repair": seconds}
    auditing, after = timed(repair.audit_of, copy)
    if after.verdict not in ("none", "negligible"):
        raise RuntimeError("The repair left a bias.")
    return {"repair": seconds, "after": auditing}


def chats_file(path: Path, count: int, form: str = "{}") -> Path:
    """XQuAD's paragraphs, the gold one first. A last sentence makes each chat's passages its own."""
    articles = json.loads(locate("xquad/xquad.en.json")[1].read_text(encoding="utf-8"))["data"]
    paragraphs, random = [paragraph for article in articles for paragraph in article["paragraphs"]], Random(0)
    with path.open("w", encoding="utf-8") as file:
        for number in range(count):
            shown = random.sample(paragraphs, _PASSAGES)
            asked = random.choice(shown[0]["qas"])
            passages = (f"[{slot}] {found['context'].strip()} Copy{number}." for slot, found in enumerate(shown, 1))
            turns = {
                "system": "Answer from the context, and cite it.",
                "user": "Context:\n" + "\n".join(passages) + f"\n\nQuestion: {asked['question']}",
                "assistant": form.format(asked["answers"][0]["text"]) + " [1]",
            }
            print(
                json.dumps({"messages": [{"role": role, "content": text} for role, text in turns.items()]}), file=file
            )
    return path
