"""A review's three answers, each with the blocks behind it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from zoe.audits import AUDITS
from zoe.audits.collection import BY, TOO_LITTLE, GroupRow, ranked_figure, rows_by_group
from zoe.audits.collection.by import NOT_NAMED
from zoe.audits.collection.people_charts import people_charts
from zoe.audits.collection.review import Review, span_of
from zoe.audits.collection.view import change_blocks, group_blocks, verdict_in_words
from zoe.audits.collection.wording import figure_in_words
from zoe.audits.results import BIASED, listed
from zoe.core.finding import Finding
from zoe.core.prompted import INSTRUCTIONS
from zoe.core.records import Dialogue
from zoe.core.wording import points
from zoe.render.blocks import Block, Chart, Notes, Table, Tone, Verdict, without_empty
from zoe.render.views import verdict_of
from zoe.stats.verdicts import MIN_GROUPS_FOR_VERDICT, STRONG_FROM

_REDO_SHOWN = 10
_WHY_ASKED = "Its words may belong to the topic or the task, or the users may say them first."


@dataclass(frozen=True)
class ReviewAnswer:
    question: str
    verdict: Verdict
    blocks: list[Block]


def review_blocks(review: Review) -> list[Block]:
    blocks = [block for answer in answers(review) for block in (answer.verdict, *answer.blocks)]
    return without_empty([*blocks, Notes(review_notes(review))])


def answers(review: Review) -> list[ReviewAnswer]:
    return [on_batch(review), on_people(review), on_redo(review)]


def review_notes(review: Review) -> list[str]:
    columns = (note for column in (review.batches, review.people) if column for note in column.notes)
    notes = [*review.whole.warnings, *columns]
    if review.batches and (loose := sum(record not in review.batches.values for record in review.corpus.usable_ids())):
        notes.append(f"{loose:,} records have no {review.batches.name}, so they are in no batch and no comparison.")
    return list(dict.fromkeys(notes))


def on_batch(review: Review) -> ReviewAnswer:
    question, latest = "Is this batch better than the last?", review.latest
    if not (latest and review.by_batch):
        lack = "No column says which batch a record is from. Name it with --batches, or add a batch to the kept corpus."
        return ReviewAnswer(question, _verdict("No batches to compare", lack), [])
    verdict, blocks = replace(verdict_of(latest, review.batch), scope=[]), list(group_blocks(review.by_batch))
    if review.previous is None:
        details = f"{verdict.details} It is the first batch, so there is none to compare it with."
        return ReviewAnswer(question, replace(verdict, details=details.strip()), blocks)
    rows = rows_by_group(review.by_batch)
    row = rows[str(review.batch)]
    by_itself = f"Its own verdict is: {verdict_in_words(row)}." if row["verdict"] else "By itself, it has no verdict."
    said = [verdict.details, by_itself, *_creep(review)]
    if len(review.period) == 1:
        said.append("The guideline changed between the two.")
    return ReviewAnswer(question, replace(verdict, details=" ".join(said).strip()), [*change_blocks(latest), *blocks])


def _creep(review: Review) -> list[str]:
    """Steps that are each too small to see may add up."""
    if not (review.by_batch and review.latest) or review.latest.verdict == "worse":
        return []
    rows = rows_by_group(review.by_batch)
    judged = [name for name in review.period if rows[name]["verdict"] != TOO_LITTLE]
    if review.batch not in judged or judged[0] in (review.batch, review.previous):
        return []
    first, now = (ranked_figure(review.by_batch, rows[name]) for name in (judged[0], judged[-1]))
    if (now.low or 0) <= (first.high or 0):
        return []
    return [f"But it has crept up since {judged[0]}, by {points((now.value or 0) - (first.value or 0))}."]


def on_people(review: Review) -> ReviewAnswer:
    question, finding = "Who needs a word?", review.by_person
    if finding is None:
        lack = "No column says who wrote each record. Name it with --people."
        return ReviewAnswer(question, _verdict("No annotators are named", lack), [])
    shown = [finding]
    if review.latest and len(review.period) > 1 and any(row["is_worse"] for row in review.team.recent.values()):
        shown.append(review.latest)
    tables = [
        replace(block, title=f"{block.title}, in {looked_at.source.name}") if isinstance(block, Table) else block
        for looked_at in shown
        for block in group_blocks(looked_at)
        if not isinstance(block, Chart)
    ]
    blocks: list[Block] = [*(chart for chart, _ in people_charts(review)), *tables]
    return ReviewAnswer(question, _who_needs_a_word(review, BY.rows(finding)), blocks)


def _who_needs_a_word(review: Review, rows: Sequence[GroupRow]) -> Verdict:
    where = f"In {span_of(review.period)}" if review.period else "In this corpus"
    judged = [row for row in rows if row["verdict"] != TOO_LITTLE]
    mended = f"{listed(review.mended)} showed the bias earlier, but it is not found in {review.batch}."
    limits = []
    if judged and len(judged) < len(rows):
        limits.append(f"{len(rows) - len(judged):,} of the {len(rows):,} have too little data to be judged.")
    if glaring := _glaring(review, rows):
        limits.append(f"Among those with too little, the work of {listed(glaring)} is worth a look.")
    if unlucky := review.team.in_worse_batches:
        limits.append(f"Batch by batch, {listed(unlucky)} did no worse than the others, but did more in bad batches.")
    if len(review.period) < len(review.so_far):
        limits.append("Batches under an earlier guideline don't count here.")
    said = [mended, *limits] if review.mended else limits
    if names := review.needing_a_word:
        title = f"{listed(names)} {'needs' if len(names) == 1 else 'need'} a word"
        return _verdict(title, " ".join(_why_named(review, name) for name in names[:6]), said, "warning")
    if not judged:
        lack = f"{where}, nobody has the {MIN_GROUPS_FOR_VERDICT} independent records that a verdict needs."
        return _verdict("Too little data to name anyone", lack, said)

    if higher := [row["group"] for row in judged if row["verdict"] is None and row["is_worse"]]:
        headline = f"{where}, the work of {listed(higher)} stands out, in a way that only you can judge."
        return _verdict("Look before you decide", headline, [*(_why_named(review, name) for name in higher[:6]), *said])

    others = [row for row in rows if row["group"] not in review.mended]
    if biased := [row["group"] for row in others if row["verdict"] in BIASED and row["advice"] != "keep"]:
        headline = f"{where}, the pattern shows in the work of {listed(biased)}, but nobody is clearly the worst."
        if all(map(review.team.only_asks, biased)):
            headline = f"{where}, the work of {listed(biased)} shows a pattern that only you can judge."
            return _verdict("Look before you decide", headline, [_WHY_ASKED, *said])
        cause = ["Where all show it, look at the guideline and the task."] if len(biased) == len(judged) > 1 else []
        return _verdict("Nobody stands out", headline, [*cause, *said], "warning")
    tone: Tone = "good"
    if any(row["verdict"] is None for row in others):
        tone, limits = "neutral", [*limits, "The figure only describes, so this is no all-clear."]
    elif not all(row["advice"] for row in others):
        tone, limits = "neutral", [*limits, "For some, a strong effect can't be ruled out yet."]
    if review.mended:
        return _verdict("Nobody stands out now", mended, ["Nobody else is clearly worse than the rest.", *limits], tone)
    if glaring:
        return _verdict("Nobody can be named yet", f"{where}, nobody with enough data is worse than the rest.", limits)
    return _verdict("Nobody stands out", f"{where}, nobody is clearly worse than the rest.", limits, tone)


def _glaring(review: Review, rows: Sequence[GroupRow]) -> list[str]:
    """Too few records for a rank, but a figure that is surely strong."""
    if any(row["verdict"] is None for row in rows):  # then no level of the figure is strong
        return []
    small = [row for row in rows if row["verdict"] == TOO_LITTLE]
    finding = review.by_person
    return [row["group"] for row in small if finding and (ranked_figure(finding, row).low or 0) >= STRONG_FROM]


def on_redo(review: Review) -> ReviewAnswer:
    are_dialogues = review.corpus.holds(Dialogue) and INSTRUCTIONS not in review.corpus.profile.also_holds
    noun = "dialogues" if are_dialogues else "records"
    question, rows = f"Which {noun} to redo?", review.redo
    redone = [f"{len(review.redone):,} were redone in a later batch; their first versions still count."]
    redone = redone if review.redone else []
    if not rows:
        findings = [finding for finding in (review.whole, review.by_batch, review.by_person, review.latest) if finding]
        if all(finding.advice == "keep" for finding in findings):
            return ReviewAnswer(question, _verdict("Nothing to redo", "No work needs a repair.", tone="good"), [])
        doubts = [_doubt(finding.alone) for finding in findings if finding.advice is None]
        if redone:
            return ReviewAnswer(question, _verdict("Nothing left to redo", redone[0]), [])
        said = "No work is known to need a repair, but this is no all-clear."
        return ReviewAnswer(question, _verdict("Nothing to redo so far", said, doubts[:1]), [])
    table = [
        {"Id": row["id"], "Batch": row["batch"] or "", "Annotator": row["annotator"] or "", "Why": row["why"]}
        for row in rows
    ]
    title = f"{len(rows):,} {noun if len(rows) > 1 else noun[:-1]} to redo"
    what = f"Where a person, a batch or the whole needs a repair, ZOE lists the {AUDITS[review.kind].affected}."
    verdict = _verdict(title, _where_to_redo(review), [what, *redone], "warning")
    return ReviewAnswer(question, verdict, [Table("", table, shown=_REDO_SHOWN)])


def _where_to_redo(review: Review) -> str:
    if review.batch is None:
        people = list(dict.fromkeys(row["annotator"] or NOT_NAMED for row in review.redo))
        return f"They are the work of {listed(people)}."
    in_batch = Counter(row["batch"] for row in review.redo)
    here, earlier = in_batch[review.batch], [name for name in review.so_far[:-1] if in_batch[name]]
    if here == len(review.redo):
        return f"All are from {review.batch}."
    rest = f"{'The rest' if here else 'They'} are from {span_of(earlier) if earlier else 'no batch'}."
    return f"{f'{here:,}' if here else 'None'} {'are' if here > 1 else 'is'} from {review.batch}. {rest}"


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
