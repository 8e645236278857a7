"""A corpus as a task's examples, and the settings that follow from the two."""

from itertools import islice

from zoe.audits.artifacts.giveaways import artifact_finder
from zoe.core.errors import InputError
from zoe.core.records import Dialogue, GroundedExample, LabelledText
from zoe.corpora.corpus import Corpus
from zoe.corpora.documents.reframing import as_read_today
from zoe.corpora.kept.batches import lacks_files
from zoe.corpora.kept.imports import import_names
from zoe.corpora.labelled_view import labelled_texts, why_unlabelled
from zoe.corpora.views.examples import as_grounded
from zoe.experiments.prompted_data import instruction_data, question_data
from zoe.experiments.splits import TaskData, hold_out, with_repeats_grouped
from zoe.store.spec import Settings
from zoe.tasks import get_task, main_metric, tasks_for
from zoe.tasks.nli import as_example, label_word
from zoe.tasks.peak import rule_for
from zoe.tasks.position import default_rule
from zoe.tasks.task import Task
from zoe.tasks.template import check_template

_MOST_LABELS = 20  # each is scored as an answer
_LOOKED_AT = 100  # examples, to see whether a corpus has chats
_AS_INSTRUCTIONS = " To train on the assistant's turns all the same, give --task instructions."
_PROMPTED = {"mcq": question_data, "instructions": instruction_data}


def with_task(corpus: Corpus, wanted: Settings) -> Settings:
    """With the task, the prompt and the metric filled in and checked. Chats need no prompt, and get none."""
    if corpus.profile.has_preferences:
        raise InputError(
            f"{corpus.name} holds preferences, and training on those stays TRL's job: DPOTrainer for pairs, and "
            "KTOTrainer for responses marked good or bad. Plain fine-tuning would learn the bad responses too. "
            "ZOE audits and repairs the file, and TRL reads the repaired copy as it read the original."
        )
    served = tasks_for(corpus.profile)
    name = wanted.task if "task" in wanted.model_fields_set or not served else served[0]
    task = get_task(name)
    if name == "instructions" and corpus.holds(Dialogue):  # the person knows best what their chats are for
        served = [*served, name]
    if not served and corpus.holds(GroundedExample):
        raise InputError(
            f"{corpus.name} has evidence but no answers, or chats without questions, so it can only be audited. "
            "If a column holds the answers, give it the role target. In a chat, put the question after `Question:`."
        )
    if not served:
        lacking = {Dialogue: "dialogues without documents", LabelledText: "single texts"}
        holds = next((words for record, words in lacking.items() if corpus.holds(record)), corpus.profile.description)
        as_instructions = _AS_INSTRUCTIONS if corpus.holds(Dialogue) else ""
        raise InputError(
            "The tasks need documents with answers or summaries, multiple-choice questions, instructions or labelled "
            f"pairs of texts, and {corpus.name} holds {holds}, which ZOE has no task for.{as_instructions}"
        )
    if name not in served:
        raise InputError(f"{corpus.name} doesn't serve the task {name}. Choose from: {', '.join(served)}.")
    if wanted.prompt and not task.takes_a_prompt:
        raise InputError(f"The task {name} takes no prompt, since a model gets the file's own messages as they are.")
    usual, metric = task.defaults(corpus.profile.unit)
    of_catalogue = corpus.entry.prompt if corpus.entry and task.unit is None else None
    prompt = None
    if task.takes_a_prompt and (wanted.prompt or not _has_chats(corpus, task)):
        prompt = (wanted.prompt or of_catalogue or usual).strip()
        check_template(prompt, task)
    settings = wanted.model_copy(update={"task": name, "prompt": prompt, "metric": wanted.metric or metric})
    main_metric(settings)
    return settings


def _has_chats(corpus: Corpus, task: Task) -> bool:
    """That the task can use as they are, since its target is their answer."""
    examples = islice(corpus.examples(), _LOOKED_AT) if corpus.holds(GroundedExample) and not task.unit else ()
    return any(task.from_record(example).chat for example in examples)


def unit_of(corpus: Corpus, task: str) -> str:
    """Of the task's examples."""
    return get_task(task).unit or as_grounded(corpus).profile.unit


def task_data(corpus: Corpus, settings: Settings) -> TaskData:
    if settings.task in _PROMPTED:
        return _PROMPTED[settings.task](corpus, settings)
    corpus = as_grounded(corpus)
    if corpus.holds(GroundedExample):
        return _grounded(corpus, settings)
    if reason := why_unlabelled(corpus):
        raise InputError(reason)
    pairs = list(labelled_texts(corpus))
    labels = sorted({label_word(str(pair.label)) for pair in pairs})
    if not 2 <= len(labels) <= _MOST_LABELS:
        raise InputError(f"The task nli needs 2 to {_MOST_LABELS} labels, and {corpus.name} has {len(labels):,}.")
    held_out = {pair.group for pair in hold_out(pairs, settings.split_seed, corpus.source.partial)[0]}
    find, described = artifact_finder([pair for pair in pairs if pair.group not in held_out] or pairs)
    examples = [as_example(pair, labels, artifact) for pair, artifact in zip(pairs, find(pairs), strict=True)]
    return TaskData(examples, default_rule(corpus.profile, labels), (f"A pair is biased if {described}.",))


def _grounded(corpus: Corpus, settings: Settings) -> TaskData:
    """A catalogue corpus keeps its publishers' groups and the paper's rule."""
    records, rule, notes = list(corpus.examples()), default_rule(corpus.profile), list[str]()
    if not corpus.entry:
        if corpus.name in import_names() and lacks_files(corpus) and rule.unit != "candidate":
            records = as_read_today(records, rule.unit)
        rule = rule_for(records, rule)
        records, notes = with_repeats_grouped(records, rule.unit)
    if rule.place:
        notes.append(f"An example counts as biased if its evidence is {rule.biased_in_words}, where this corpus peaks.")
    return TaskData(list(map(get_task(settings.task).from_record, records)), rule, tuple(notes))
