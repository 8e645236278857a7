"""The card of an exported model: how to ask it, its scores, its training and its limits."""

from collections.abc import Sequence
from pathlib import Path

from zoe.comparison.scores import metric_label, score_run
from zoe.comparison.tables import caveats_of
from zoe.core.finding import Row
from zoe.experiments.train.placeholders import placeholder_prompt
from zoe.experiments.train.snippet import snippet
from zoe.methods import method_entry
from zoe.models.answerer import as_row
from zoe.models.local.prompts import PromptTokenizer
from zoe.models.plain_text import Fallback, in_order, rewritten
from zoe.models.prompts import Prompt, whole_prompt
from zoe.store.run import Run
from zoe.store.tables import as_markdown, markdown_table
from zoe.tasks.position import rule_of_run
from zoe.version import VERSION

_SUBSETS = {
    "overall": "overall",
    "biased": "biased",
    "non_biased": "non-biased",
    "moved_non_biased": "copies with {moving} moved to an unusual place",
}


def model_card(run: Run, builder: PromptTokenizer, *, is_encoder_decoder: bool) -> str:
    spec, settings, finding = run.spec, run.spec.settings, score_run(run)
    entry, base = method_entry(spec.method), str(settings.model)
    base = Path(base).name if Path(base).is_absolute() else base
    moving = rule_of_run(spec).words.moving
    scores = [
        {
            "Test examples": subset.format(moving=moving),
            "Score": finding.figures[name].score(),
            "n": finding.figures[name].n,
        }
        for name, subset in _SUBSETS.items()
        if name in finding.figures
    ]
    of_others = (settings.model_extra or {}).keys() - entry.own_settings.keys()
    hidden = {"model", "prompt", "responses_from", "device", "checkpoint_seconds", *of_others}
    used = settings.model_dump(exclude=hidden if settings.prompt else {*hidden, "history_turns"}, exclude_none=True)
    corpus = f"{spec.source.name} (digest {spec.source.digest})"
    limits = [*caveats_of([finding]), "The licences of the model and the corpus apply."]
    chat = builder.chat_format
    sections = [
        "---\nlibrary_name: transformers\n---",
        f"# {as_markdown(spec.name)}: {entry.label}",
        as_markdown(f"{base}, tuned on {corpus} for the task {settings.task}, by ZOE {VERSION}."),
        "## Use",
        entry.export_note,
        *([] if entry.has_own_prompts else _use(run, builder, is_encoder_decoder)),
        "Its chat template gives training's prompts: with no reasoning, and a fixed date."
        if chat and chat.answering_template() != chat.template
        else "",
        "## Scores",
        markdown_table(scores, f"{metric_label(run)}, with 95% intervals. The test set is {spec.split_rule}."),
        "## Training",
        markdown_table([{"Setting": name, "Value": value} for name, value in used.items()], f"{entry.description}."),
        as_markdown(run.note("choice").get("reason", "")),
        "## Limits",
        "\n".join(f"- {as_markdown(note)}" for note in limits),
    ]
    return "\n\n".join(section.rstrip() for section in sections if section) + "\n"


def _use(run: Run, builder: PromptTokenizer, is_encoder_decoder: bool) -> list[str]:
    settings, test, chat = run.spec.settings, run.examples("test"), builder.chat_format
    example = placeholder_prompt([*test, *run.examples("train")], settings, run.spec.unit)
    prompts, rows = builder.prompts(test), [whole_prompt(tested, settings) for tested in test]
    fallbacks = in_order(fallback for prompt in prompts for fallback in prompt.fallbacks)
    if "system" in example and chat and chat.template:
        fallbacks = list(chat.fallbacks({"messages": [{"role": role, "content": role} for role in ("system", "user")]}))
    lead = chat.before_answer if chat else ""
    answers = zip(test[0].labels, builder.label_answers(test[0]) if test[0].labels else (), strict=True)
    code = snippet(
        example,
        chat,
        fallbacks=fallbacks,
        beside=sorted({key for prompt in prompts for key in as_row(prompt.messages)} - {"messages"}),
        answers={label: lead + answer for label, answer in answers},
        before_letter=lead if test[0].is_multiple_choice else None,
        is_encoder_decoder=is_encoder_decoder,
        adds_end_token=bool(builder.end_tokens),
    )
    kind = "chats" if "messages" in example else "prompts"
    about = (
        f"It was trained on {kind} like `example` below, where a name in angle brackets stands for your text. Run this "
        "in the model's folder. It answers the example or, if there is a `prompts.jsonl`, each row of that."
    )
    if method_entry(run.spec.method).export_note:
        return [about, f"```python\n{code}\n```"]
    check = (
        "On the test prompts that ZOE exports for this run, it gives the run's own predictions, unless "
        "another device rounds a close choice otherwise."
    )
    if changed := sum(not _is_as_exported(*pair, fallbacks) for pair in zip(prompts, rows, strict=True)):
        check += (
            f" The run changed {changed:,} of those {len(rows):,} {kind} to fit the model and the limit of "
            f"{settings.max_input_tokens:,} tokens. The file has them whole, so their answers may differ."
        )
    return [about, f"```python\n{code}\n```", check]


def _is_as_exported(prompt: Prompt, row: Row, fallbacks: Sequence[Fallback]) -> bool:
    if "messages" in row:
        return as_row(prompt.messages) == rewritten(row, fallbacks)
    return not prompt.is_cut and prompt.messages[-1].content == row["prompt"]
