"""What a plan asks of a model behind a server. Nothing here calls the server, or imports its client."""

from collections.abc import Sequence
from urllib.parse import urlsplit

from zoe.models.answerer import Answerer
from zoe.models.kinds import Model, Workload
from zoe.models.served.access import address_of, key_for
from zoe.store.spec import Settings


class ServedModel(Model):
    def open(self, workload: Workload) -> Answerer:
        from zoe.models.served.answerer import ServedAnswerer

        address = address_of(workload.settings)
        return ServedAnswerer(self.id, address, key_for(address), workload.settings)

    def answering_seconds(self, workload: Workload, lengths: Sequence[int], *, untuned: bool) -> float:
        return len(lengths) / workload.settings.concurrency

    def traffic(self, settings: Settings, lengths: Sequence[int]) -> str:
        host = urlsplit(address_of(settings)).netloc.rpartition("@")[2]
        calls = "1 call" if len(lengths) == 1 else f"{len(lengths):,} calls"
        tokens = int(float(f"{sum(lengths):.2g}"))
        return f"{calls} with about {tokens:,} tokens of prompts will go to {host}."
