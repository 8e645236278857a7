"""What lists of runs, `zoe compare` and the report say about tests of rotated options or swapped responses."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from zoe.comparison.tables import captioned_table
from zoe.core.errors import InputError
from zoe.core.finding import Finding
from zoe.core.wording import corpus_label
from zoe.experiments.describe import Comparison, LaunchView
from zoe.experiments.reorder import ReorderSpec, reorder_settings
from zoe.experiments.reorder.finding import order_finding
from zoe.experiments.reorder.order_test import order_test
from zoe.experiments.reorder.result import order_results
from zoe.experiments.reorder.tables import models_table
from zoe.methods import OUTSIDE
from zoe.render.blocks import Notes
from zoe.render.views import blocks_of, scope_lines
from zoe.store.run import Run

_OF_THE_TEST = {"prompt", "test_size", "split_seed"}


class ReorderLaunchView(LaunchView):
    def finding(self, runs: Sequence[Run]) -> Finding:
        return order_finding(order_results(runs))

    def label(self, run: Run) -> str:
        return run.spec_of(ReorderSpec).model_name

    def facts(self, run: Run) -> dict[str, str]:
        spec = run.spec_of(ReorderSpec)
        model = f"that of run {spec.run}" if spec.run else str(spec.settings.model)
        shots = f", after {spec.shots} shots" if spec.shots else ""
        return {
            "Model": "another, whose answers were scored" if spec.method == OUTSIDE else model,
            "Examples": f"{spec.settings.test_size} {order_test(spec.test).noun}s in each order{shots}",
        }

    def used_settings(self, run: Run) -> dict[str, Any]:
        """How another model was made and asked is unknown, so the defaults that its run holds would mislead."""
        spec = run.spec_of(ReorderSpec)
        used = _OF_THE_TEST if spec.method == OUTSIDE else {"model", *reorder_settings("")}
        return spec.settings.model_dump(include=used) | {"shots": spec.shots}

    def are_comparable(self, first: Run, run: Run) -> bool:
        return isinstance(run.about, ReorderSpec) and run.about.test_digest == first.spec_of(ReorderSpec).test_digest

    def comparison(self, runs: Sequence[Run]) -> Comparison:
        if other := next((run for run in runs if not self.are_comparable(runs[0], run)), None):
            raise InputError(
                f"Runs {runs[0].id} and {other.id} were not asked the same questions in the same orders. Test both "
                "models on one corpus, with the same settings."
            )
        finding = self.finding(runs)
        heading = f"{corpus_label(finding.source)}: {self.subtitle(runs[0]).lower()}, with 95% intervals"
        notes = [*scope_lines([finding]), *finding.warnings]
        table = partial(captioned_table, list(map(dict, models_table(finding))), " ".join([f"{heading}.", *notes]))
        blocks = [block for block in blocks_of(finding) if block != Notes(finding.warnings)]
        return Comparison([finding], heading, lambda: blocks, finding.warnings, table)
