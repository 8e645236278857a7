"""ZOE: low-bias inference, alignment, and the two-term objective. Here are its settings, which need no torch."""

from typing import Annotated, Self

from pydantic import AfterValidator, Field

from zoe.corpora.corpus import Corpus
from zoe.methods import MethodSettings, Responses
from zoe.methods.zoe.inference import QUESTION_WORDS
from zoe.models.device import SUGGESTED_MODELS
from zoe.models.kinds import find_model
from zoe.store.setting import Setting, Swept
from zoe.store.spec import Settings, Share
from zoe.tasks import get_task

PAPERS_KEPT_SHARE = 0.4
TAGGED_ALPHA = 0.5
_ITSELF = "own"  # as a value of `responses_from`


class ZoeSettings(MethodSettings):
    alpha: Annotated[
        Annotated[float, Field(ge=0, lt=1)] | None,
        Setting(
            "α",
            "The weight of ZOE's second term.",
            f"the paper's, or {TAGGED_ALPHA} for ZOE-tagged",
            Swept(example=(0.1, 0.2, 0.3)),
            step=0.05,
        ),
    ] = None
    threshold: Annotated[
        Share | None,
        Setting(
            "Alignment threshold",
            "ZOE drops responses with a lower ROUGE-L than this, and questions with a less likely token.",
            "chosen on the training data",  # by the run, so a specification keeps None
            step=0.05,
        ),
    ] = None
    alignment: Annotated[
        bool,
        Setting(
            "Alignment",
            "Without alignment, ZOE keeps every response.",
            swept=Swept("Also without alignment", is_ablation=True),
        ),
    ] = True
    responses_from: Annotated[
        str | None,
        AfterValidator(lambda model: None if model == _ITSELF else model),
        Setting(
            "Responses from",
            "ZOE learns from this model's responses.",
            swept=Swept(
                "Also with responses from", in_words=lambda model: f"from {model.rpartition('/')[2]}", is_ablation=True
            ),
            choices={_ITSELF: "The model itself", **{model: model for model in SUGGESTED_MODELS}},
            none_as=_ITSELF,
            metavar="MODEL",
        ),
    ] = None

    def filled(self, shared: Settings, corpus: Corpus) -> Self:
        of_corpus = corpus.entry.alpha if corpus.entry and shared.task == corpus.profile.task else None
        other = self.responses_from and find_model(self.responses_from).name
        return self.model_copy(
            update={
                "alpha": (of_corpus or get_task(shared.task).alpha) if self.alpha is None else self.alpha,
                "responses_from": None if other == shared.model else other,
            }
        )

    def responses(self, shared: Settings) -> Responses:
        prompting = get_task(shared.task).prompting
        per_example = {"diverse": len(QUESTION_WORDS), "in-context": 3}.get(prompting, 1)
        return Responses(self.responses_from, per_example, PAPERS_KEPT_SHARE, prompting == "diverse" and self.alignment)


class TaggedSettings(ZoeSettings):
    def filled(self, shared: Settings, corpus: Corpus) -> Self:
        filled = super().filled(shared, corpus)
        return filled.model_copy(update={"alpha": TAGGED_ALPHA}) if self.alpha is None else filled
