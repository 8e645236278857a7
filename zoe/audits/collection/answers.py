"""A review's three answers, each with the blocks behind it."""

from collections import Counter
from dataclasses import dataclass, replace

from zoe.audits import AUDITS
from zoe.audits.collection import BY, TOO_LITTLE, ranked_figure
from zoe.audits.collection.review import Review, span_of
from zoe.audits.collection.view import change_blocks, group_blocks
from zoe.audits.collection.wording import figure_in_words, needing_repair
from zoe.audits.results import listed
from zoe.core.finding import Finding
from zoe.core.records import Dialogue
from zoe.render.blocks import Block, Notes, Table, Tone, Verdict, without_empty
from zoe.render.views import outcome_in_words, verdict_of
from zoe.stats.verdicts import MIN_GROUPS_FOR_VERDICT

_REDO_SHOWN = 10


@dataclass(frozen=True)
class Answer:
    question: str
    verdict: Verdict
    blocks: list[Block]


def review_blocks(review: Review) -> list[Block]:
    blocks = [block for answer in answers(review) for block in (answer.verdict, *answer.blocks)]
    return without_empty([*blocks, Notes(review_notes(review))])


def answers(review: Review) -> list[Answer]:
    return [on_batch(review), on_people(review), on_redo(review)]


def review_notes(review: Review) -> list[str]:
    columns = (note for column in (review.batches, review.people) if column for note in column.notes)
    notes = [*review.whole.warnings, *columns]
    if review.batches and (loose := sum(record not in review.batches.values for record in review.corpus.usable_ids())):
        notes.append(f"{loose:,} records have no {review.batches.name}, so they are in no batch and no comparison.")
    return list(dict.fromkeys(notes))


def on_batch(review: Review) -> Answer:
    question, latest = "Is this batch better than the last?", review.latest
    if not (latest and review.by_batch):
        lack = "No column says which batch a record is from. Choose one, or add a batch to the kept corpus."
        return Answer(question, _verdict("No batches to compare", lack), [])
    verdict, blocks = replace(verdict_of(latest, review.batch), scope=[]), list(group_blocks(review.by_batch))
    if review.previous is None:
        details = f"{verdict.details} It is the first batch, so there is none to compare it with."
        return Answer(question, replace(verdict, details=details.strip()), blocks)
    said = [verdict.details, f"By itself, its verdict is: {outcome_in_words(latest.alone)}."]
    if len(review.period) == 1:
        said.append("The guideline changed between the two.")
    return Answer(question, replace(verdict, details=" ".join(said).strip()), [*change_blocks(latest), *blocks])


def on_people(review: Review) -> Answer:
    question, finding = "Who needs a word?", review.by_person
    if finding is None:
        return Answer(question, _verdict("No annotators are named", "No column says who wrote each record."), [])
    rows, where = BY.rows(finding), f"In {span_of(review.period)}" if review.period else "In this corpus"
    judged, biased = [row for row in rows if row["verdict"] != TOO_LITTLE], needing_repair(finding)
    said = []
    if review.mended:
        said.append(f"{listed(review.mended)} showed the bias earlier, but no longer in {review.batch}.")
    if judged and (small := len(rows) - len(judged)):
        said.append(f"{small:,} of the {len(rows):,} have too little data to be judged.")
    if len(review.period) < len(review.so_far):
        said.append("Batches under an earlier guideline don't count here.")
    still_biased = [row["group"] for row in biased if row["group"] not in review.mended]
    if names := review.needing_a_word:
        title = f"{listed(names)} {'needs' if len(names) == 1 else 'need'} a word"
        verdict = _verdict(title, " ".join(_why_named(review, name) for name in names[:6]), said, "warning")
    elif not judged:
        lack = f"{where}, nobody has the {MIN_GROUPS_FOR_VERDICT} independent records that a verdict needs."
        verdict = _verdict("Too little data to name anyone", lack, said)
    elif still_biased:
        headline = f"{where}, the bias shows in the work of {listed(still_biased)}, but nobody is clearly the worst."
        cause = ["Where all show it, look at the guideline."] if len(still_biased) == len(judged) > 1 else []
        verdict = _verdict("Nobody stands out", headline, [*cause, *said], "warning")
    else:
        is_settled = all(row["advice"] or row["group"] in review.mended for row in rows)
        headline = f"{where}, nobody{' else' if review.mended else ''} is clearly worse than the rest."
        doubt = [] if is_settled else ["For some, a strong effect can't be ruled out yet."]
        verdict = _verdict("Nobody stands out", headline, [*said, *doubt], "good" if is_settled else "neutral")
    return Answer(question, verdict, list(group_blocks(finding)))


def on_redo(review: Review) -> Answer:
    noun = "dialogues" if review.corpus.holds(Dialogue) else "records"
    question, rows = f"Which {noun} to redo?", review.redo
    if not rows:
        findings = [finding for finding in (review.whole, review.by_batch, review.by_person, review.latest) if finding]
        if all(finding.advice == "keep" for finding in findings):
            return Answer(question, _verdict("Nothing to redo", "No work needs a repair.", tone="good"), [])
        doubts = dict.fromkeys(_doubt(finding.alone) for finding in findings if finding.advice is None)
        said = "No work is known to need a repair, but this is no all-clear."
        return Answer(question, _verdict("Nothing to redo so far", said, list(doubts)[:1]), [])
    headline = f"They are the {AUDITS[review.kind].affected}, among the work that needs a repair."
    in_batch = Counter(row["batch"] for row in rows)
    counted = [f"{in_batch[review.batch]:,} are in {review.batch}."] if review.batch else []
    table = [
        {"Id": row["id"], "Batch": row["batch"] or "", "Annotator": row["annotator"] or "", "Why": row["why"]}
        for row in rows
    ]
    title = f"{len(rows):,} {noun if len(rows) > 1 else noun[:-1]} to redo"
    return Answer(question, _verdict(title, headline, counted, "warning"), [Table("", table, shown=_REDO_SHOWN)])


def _why_named(review: Review, name: str) -> str:
    looks = ((review.latest, review.batch), (review.by_person, review.period and span_of(review.period)))
    for finding, where in looks:
        for row in BY.rows(finding) if finding else ():
            if finding and row["group"] == name and row["is_worse"]:
                figure = f"the {figure_in_words(finding)} of '{name}' is {ranked_figure(finding, row).points()}"
                subject = f", for {row['subject']}" if row["subject"].startswith("'") else f" {row['subject']}".rstrip()
                return f"{f'In {where}' if where else 'Here'}, {figure}{subject}: more than the others'."
    return ""


def _doubt(finding: Finding) -> str:
    return f"{finding.source.name}: {finding.withheld or finding.summary}"


def _verdict(title: str, headline: str, details: list[str] | None = None, tone: Tone = "neutral") -> Verdict:
    said = " ".join(details or ())
    return Verdict(title=title, short_title=title, tone=tone, headline=headline, details=said, doubt="", scope=[])
