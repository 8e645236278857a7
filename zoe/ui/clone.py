"""Put a submission's settings into the Train page's inputs, before they are drawn."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from zoe.corpora.corpus import Corpus
from zoe.errors import InputError
from zoe.methods import method_entry
from zoe.store.run import Run
from zoe.ui.train_form import form_scope

_NUMBERS = ("epochs", "batch_size", "max_input_tokens", "max_new_tokens", "history_turns", "lora_rank", "lr")
_SEEDS = ("seed", "split_seed")


def fill_form(corpus: Corpus, runs: Sequence[Run]) -> None:
    spec, scope = runs[0].spec, form_scope(corpus)
    if spec.source.digest != corpus.digest:
        raise InputError(f"{corpus.name} is not the corpus that these runs had, so their settings were not taken.")
    own, every = spec.settings, [run.spec.settings for run in runs]
    of_zoe = [run.spec.settings for run in runs if method_entry(run.spec.method).collects_responses] or [own]
    swept = {name: {getattr(one, name) for one in among} for name, among in (("train_size", every), ("alpha", of_zoe))}
    state: dict[str, Any] = {
        **{name: getattr(own, name) for name in ("model", "lora", "precision")},
        **{f"{name}-": getattr(own, name) for name in (*_NUMBERS, *_SEEDS)},
        **{
            f"{name}-{scope}": getattr(own, name)
            for name in ("task", "train_on", "train_size", "dev_size", "test_size")
        },
        **{f"sweep-{name}-{scope}": sorted(filter(None, values)) * (len(values) > 1) for name, values in swept.items()},
        f"sweep-responses_from-{scope}": sorted({one.responses_from for one in of_zoe if one.responses_from}),
        f"methods-{own.task}-{scope}": sorted({run.spec.method for run in runs}),
        f"prompt-{own.task}-{scope}": own.prompt,
        f"metric-{own.task}-{scope}": own.metric,
        f"alpha-{scope}": of_zoe[0].alpha,
        f"name-{scope}": spec.name,
        "threshold-": of_zoe[0].threshold,
        "seeds": len({one.seed for one in every}),
        "ablate": not all(one.alignment for one in of_zoe),
    }
    st.session_state.update({key: value for key, value in state.items() if value is not None or key == "threshold-"})
