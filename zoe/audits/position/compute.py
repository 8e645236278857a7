"""Position bias: does the evidence sit in predictable places?"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from zoe.audits.position import HistogramRow, PeakRow, SkippedRow
from zoe.audits.position.verdict import is_worse, judge, with_openings
from zoe.audits.results import Sighting, affected_table
from zoe.audits.scope import MOST_LOST
from zoe.core.finding import Figure, Finding, columns_of
from zoe.core.outlines import Outline, Site
from zoe.core.records import GroundedExample, Skipped
from zoe.corpora.corpus import DUPLICATE, Corpus
from zoe.corpora.documents.evidence import UNANSWERABLE
from zoe.corpora.views.examples import as_grounded
from zoe.stats import bootstrap
from zoe.stats.verdicts import NEGLIGIBLE_BELOW, STRONG_FROM, admits_strong
from zoe.tasks.peak import SEARCH_LEVEL, Peak, Sites, find_peaks
from zoe.tasks.places import Place
from zoe.tasks.position import PositionRule, default_rule, position_rule

SKIPPED_IDS_LISTED = 20
_PART_LEVEL = SEARCH_LEVEL / 2  # of a test on a part, which must fit under 5% of false alarms with the others
_TRAINING_SPLIT = "These figures are of the training split alone, since the other splits dilute its bias."


def audit_position(corpus: Corpus, *, position: str | None = None) -> Finding:
    corpus = as_grounded(corpus)
    profile = corpus.profile
    paper = position_rule(position, profile.unit) if position else default_rule(profile)
    settings = {"position": paper.name, "unit": paper.unit, "split": corpus.split}
    about: dict[str, Any] = {"kind": "position", "source": corpus.source, "settings": settings}
    if not corpus.holds(GroundedExample):
        summary = f"Position needs documents with answers or summaries, and this corpus holds {profile.description}."
        return Finding(**about, status="not_applicable", verdict=None, summary=summary, warnings=corpus.warnings)
    if paper.name == "relative" and not profile.has_dialogues:
        summary = "Relative position needs dialogues, and this corpus has none. Its lead position can be audited."
        return Finding(**about, status="not_applicable", verdict=None, summary=summary)

    placed, skipped, undecided = read_outlines(corpus)
    peaks = find_peaks((example.site for example in placed), paper)
    if not peaks:
        summary = _why_no_choice(placed, paper.unit)
        return Finding(**about, status="not_applicable", verdict=None, summary=summary, warnings=corpus.warnings)
    figures = _shares(placed, paper) | {"peak_share": peaks[0].share, "peak_excess": peaks[0].excess}
    tables: dict[str, list[Any]] = {"histogram": _histogram(placed, paper)}
    tables |= {"peaks": _peak_rows(peaks, paper.unit), "skipped": skipped}
    if paper.name == "relative":
        first = [example for example in placed if example.is_first_turn]
        later = [example for example in placed if not example.is_first_turn]
        figures |= {f"first_turn_{name}": figure for name, figure in _shares(first, paper).items()}
        figures |= {f"later_turn_{name}": figure for name, figure in _shares(later, paper).items()}
        figures |= _order_effect(placed, paper)
        tables |= {"first_turns": _histogram(first, paper), "later_turns": _histogram(later, paper)}

    several_gold = any(len(example.site.gold) > 1 for example in placed)
    is_persons = corpus.entry is None
    hidden = skipped_doubt(placed, skipped, undecided, peaks, paper) if is_persons else None
    judged = judge(
        figures, peaks, paper, corpus.source.groups, follow_peak=is_persons, several_gold=several_gold, hidden=hidden
    )
    openings = [example for example in placed if example.is_first_turn]
    if is_persons and profile.has_dialogues:
        lead = position_rule("lead", paper.unit)
        judged = with_openings(judged, find_peaks((example.site for example in openings), lead, _PART_LEVEL))
    trained_on = [example.site for example in placed if example.split == "train"]
    if is_persons and len(trained_on) < len(placed) and is_worse(find_peaks(trained_on, paper, _PART_LEVEL), judged):
        alone = audit_position(replace(corpus, split="train"), position=position)
        return replace(alone, summary=f"{alone.summary} {_TRAINING_SPLIT}")
    settings["biased_place"] = judged.rule.place
    with_choice = [example for example in placed if example.site.has_choice]
    if judged.rule != paper:
        tables["peak_histogram"] = _histogram(with_choice, judged.rule)
    if judged.opening:
        settings["first_turn_place"] = judged.opening.place.name
        figures["first_turn_peak_share"] = judged.opening.share
        figures["first_turn_peak_chance"] = Figure(judged.opening.chance, n=judged.opening.share.n)
        tables["affected"] = _affected(openings, judged.opening.place)
    else:
        tables["affected"] = _affected(placed if judged.rule == paper else with_choice, judged.rule.biased_place)
    # Such examples have no position to be biased in. Where they are most, the audit hardly saw the corpus.
    without_choice = len(placed) - len(with_choice)
    is_mostly_without = without_choice > len(with_choice)
    return Finding(
        **about,
        status="ok" if judged.verdict else "too_little_data",
        verdict=judged.verdict,
        summary=judged.summary,
        figures=figures,
        tables=tables,
        warnings=[*corpus.warnings, *_warnings(placed)],
        checked=f"the position of the evidence in {len(with_choice if is_mostly_without else placed):,} examples",
        left_out={f"no {paper.unit} beside the evidence": without_choice} if is_mostly_without else {},
        withheld=judged.withheld,
    )


def read_outlines(corpus: Corpus) -> tuple[list[Outline], list[SkippedRow], list[Site]]:
    """The examples, the table of the skipped records, and the sites of those whose candidates are known."""
    placed, undecided = [], []
    skipped: dict[str, list[str]] = defaultdict(list)
    for record in as_grounded(corpus).outlines():
        if isinstance(record, Skipped):
            skipped[record.reason].append(record.id)
            if record.candidates:
                undecided.append(Site(*record.candidates))
        else:
            placed.append(record)
    rows: list[SkippedRow] = [
        {"reason": why, "count": len(ids), "examples": ids[:SKIPPED_IDS_LISTED]} for why, ids in skipped.items()
    ]
    return placed, rows, undecided


def _why_no_choice(placed: Sequence[Outline], unit: str) -> str:
    if any(example.site.size > 1 for example in placed):
        return f"Every {unit} of every document is evidence, so no place can be a shortcut."
    return (
        f"Every document is one {unit}, so an answer has only one place to be. "
        "If the documents hold several passages, give the separator between them."
    )


def _shares(placed: Sequence[Outline], rule: PositionRule) -> dict[str, Figure]:
    """Chance is the biased share if each example's evidence fell on any units of its own document."""
    if not placed:
        return dict.fromkeys(("biased_share", "chance_share", "excess_share"), Figure(None))
    sites = Sites([example.site for example in placed])
    biased, chances = sites.hits(rule.biased_place), sites.chances(rule.biased_place)
    chance = float(chances.mean())
    return {
        "biased_share": bootstrap.mean(biased, sites.groups, within=bootstrap.SHARE),
        "chance_share": bootstrap.mean(chances, sites.groups, within=None),
        "excess_share": bootstrap.mean(biased - chances, sites.groups, within=(-chance, 1 - chance)),
    }


def _order_effect(placed: Sequence[Outline], rule: PositionRule) -> dict[str, Figure]:
    """Later turns against the same dialogues in shuffled order, which keeps any clustering and removes the order.

    After a shuffle, two neighbouring turns are any ordered pair of the dialogue's, so the expectation is exact.
    """
    dialogues: dict[tuple[str, str | None], list[Site]] = defaultdict(list)
    for example in placed:
        dialogues[example.site.group, example.dialogue].append(example.site)
    shuffled, excess, groups = [], [], []
    for turns in dialogues.values():
        if len(turns) < 2:
            continue
        units = Counter(turn.gold[0] for turn in turns)
        # The units of the previous answer that would make each turn biased.
        leads = [{unit - step for unit in turn.gold for step in rule.biased} for turn in turns]
        pairs = sum(
            units[unit] - (unit == turn.gold[0]) for turn, lead in zip(turns, leads, strict=True) for unit in lead
        )
        expected = pairs / (len(turns) * (len(turns) - 1))
        for turn, lead in zip(turns[1:], leads[1:], strict=True):
            shuffled.append(expected)
            excess.append((turn.previous in lead) - expected)
            groups.append(turn.group)
    return {
        "shuffled_order_share": bootstrap.mean(shuffled, groups, within=bootstrap.SHARE),
        "order_effect": bootstrap.mean(excess, groups),
    }


def _histogram(placed: Sequence[Outline], rule: PositionRule) -> list[HistogramRow]:
    """How many examples have a gold unit at each position."""
    if not placed:
        return []
    sites = Sites([example.site for example in placed])
    ids: dict[int, list[str]] = defaultdict(list)
    for index, position in dict.fromkeys(zip(sites.example_of_gold.tolist(), sites.positions(rule.scale), strict=True)):
        ids[position].append(placed[index].id)
    return [
        {
            "position": position,
            "count": len(ids[position]),
            "chance": expected,
            "examples": ids[position],
            "is_biased": position in rule.biased,
            "label": rule.scale.labels.get(position, str(position).replace("-", "−")),
        }
        for position, expected in sites.expected(rule.scale).items()
    ]


def _peak_rows(peaks: Sequence[Peak], unit: str) -> list[PeakRow]:
    return [
        {
            "place": peak.place.name,
            **columns_of(peak.share),
            "chance": peak.chance,
            "excess": peak.excess.value,
            "significant": peak.is_real,
            "label": peak.place.in_words(unit),
        }
        for peak in peaks
    ]


def _affected(placed: Sequence[Outline], place: Place) -> list[Any]:
    hits = Sites([example.site for example in placed]).hits(place).tolist()
    return affected_table(
        Sighting(example.id, example.site.group, example.annotator, bool(hit))
        for example, hit in zip(placed, hits, strict=True)
    )


def _warnings(placed: Sequence[Outline]) -> list[str]:
    inferred = sum(example.inferred for example in placed)
    if not inferred:
        return []
    return [
        f"The evidence of {inferred:,} examples was not given, or not where their answers stand. It was inferred, "
        "so the result is approximate."
    ]


def skipped_doubt(
    placed: Sequence[Outline],
    skipped: Sequence[SkippedRow],
    undecided: Sequence[Site],
    peaks: Sequence[Peak],
    paper: PositionRule,
) -> str | None:
    """Why the skipped records forbid an all-clear, if they do."""
    lost = sum(row["count"] for row in skipped if row["reason"] not in (UNANSWERABLE, DUPLICATE))
    hidden = hidden_bias([example.site for example in placed], undecided, paper)
    return hidden or _lost_bias(lost - len(undecided), len(placed) + len(undecided), peaks, paper.unit)


def _lost_bias(lost: int, others: int, peaks: Sequence[Peak], unit: str) -> str | None:
    """Even under a fifth of the records make a strong bias, if their evidence is all in one place."""
    share = lost / (lost + others)
    for peak in peaks if 0 < share <= MOST_LOST else ():  # beyond that, no audit gives an all-clear
        if (1 - share) * peak.height + share * (1 - peak.chance) >= STRONG_FROM:
            where = peak.place.in_words(unit)
            return f"{lost:,} records could not be checked. If their evidence is {where}, the file has a strong bias."
    return None


def hidden_bias(located: Sequence[Site], skipped: Sequence[Site], paper: PositionRule) -> str | None:
    """Why the located examples are no all-clear. A skipped site's gold units are its candidates."""
    if not skipped:
        return None
    located = [site for site in located if site.has_choice]
    everywhere = Sites([*located, *skipped])
    once = Sites([*located, *(site._replace(gold=site.gold[:1]) for site in skipped)])
    for peak in find_peaks([*located, *skipped], paper):
        # If each stood in this place, where it is a candidate.
        at_worst = (everywhere.hits(peak.place) - once.chances(peak.place)).mean()
        is_biased = peak.is_real and peak.height >= NEGLIGIBLE_BELOW
        if is_biased or admits_strong(peak.excess) or at_worst >= STRONG_FROM:
            there = int(Sites(skipped).hits(peak.place).sum())
            return (
                f"Of the {len(skipped):,} answers that were skipped because they stand in a heading or in several "
                f"{paper.unit}s, {there:,} may belong {peak.place.in_words(paper.unit)}. With them, a bias can't be "
                "ruled out."
            )
    return None
