"""A review's people, on one scale: since the guideline last changed, and in the batch under review alone."""

from functools import partial

from zoe.audits.collection import charts
from zoe.audits.collection.review import Review, span_of
from zoe.core.finding import Finding
from zoe.render.blocks import Chart


def people_charts(review: Review) -> list[tuple[Chart, Finding]]:
    """Each with the finding that it draws. The batch alone shows who has mended, and who has only just begun."""
    if review.by_person is None or not charts.has_ranking(review.by_person):
        return []
    findings = {f"In {span_of(review.period)}, worst first" if review.period else "Worst first": review.by_person}
    if review.latest and len(review.period) > 1 and (review.mended or charts.has_ranking(review.latest)):
        findings[f"In {review.batch} alone"] = review.latest
    scale = list(findings.values())
    return [(Chart(title, partial(charts.ranking, finding, scale)), finding) for title, finding in findings.items()]
