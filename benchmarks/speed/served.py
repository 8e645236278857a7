"""A real run against a loopback server with a fixed delay, beside the ideal: every slot always busy."""

import multiprocessing
import time
from multiprocessing.connection import Connection
from pathlib import Path

from benchmarks.chat_server import ChatCall, ChatServer
from benchmarks.speed.measure import ratio, timed
from zoe.core.finding import Row
from zoe.corpora.loading import load_corpus
from zoe.experiments.move.plan import plan_move
from zoe.jobs import queue

AT_ONCE, DELAY = 16, 0.25
_EXAMPLES = 200


def served(scratch: Path, rounds: int) -> list[Row]:
    ideal, answering, whole = [], [], []
    for _ in range(rounds):
        ours, theirs = multiprocessing.Pipe()
        server = multiprocessing.get_context("spawn").Process(target=_serve, args=(theirs,), daemon=True)
        server.start()
        given = {"base_url": ours.recv(), "concurrency": AT_ONCE, "test_size": _EXAMPLES}
        runs = queue.submit(plan_move(load_corpus("demo-retrieval"), ["openai:fixed-delay"], given))
        whole.append(timed(queue.wait, runs)[0])
        queue.require_done(runs)
        ours.send("over")
        calls, seconds, peak = ours.recv()
        server.join()
        assert peak == AT_ONCE
        ideal.append(calls * DELAY / AT_ONCE)
        answering.append(seconds)
    work = f"{calls:,} calls of {DELAY} s, {AT_ONCE} at once: the ideal time"
    return [
        ratio(f"{work} / from the first call to the last reply", ideal, answering, "≥ 0.9"),
        ratio(f"{work} / the whole run, with its start and its scoring", ideal, whole, ""),
    ]


def _serve(benchmark: Connection) -> None:
    arrivals = []

    def reply(_: ChatCall) -> str:
        arrivals.append(time.monotonic())
        return "It is in the second passage."

    with ChatServer(reply, delay=DELAY) as server:
        benchmark.send(server.url)
        benchmark.recv()
        benchmark.send((len(arrivals), max(arrivals) + DELAY - min(arrivals), server.peak))
