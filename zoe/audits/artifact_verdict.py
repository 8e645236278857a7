"""What the artifacts audit says of its figures, and what it asks the person."""

from collections.abc import Mapping, Sequence

from zoe.audits.word_lists import listed
from zoe.finding import Figure, Row
from zoe.headlines import percent
from zoe.stats.association import Association
from zoe.stats.exact import LEVEL

_MOST_ASKED = 10
_ARTICLES = ("a", "an", "the")
_SHORTCUTS = {"partial_input": "the second text alone", "overlap": "word overlap alone"}
_IN_PLAIN_WORDS = {"partial_input": "from their second text alone", "overlap": "just by counting their shared words"}


def summary_of(
    verdict: str,
    figures: Mapping[str, Figure],
    tokens: Sequence[Row],
    found: Association,
    clear: Sequence[str],
    dismissed: Sequence[str],
) -> str:
    """`clear` names the figures that are beyond doubt."""
    shortcuts = [name for name in _SHORTCUTS if f"{name}_gain" in clear]
    top = next(iter(telling(tokens)), None)
    best = max(shortcuts, key=lambda name: figures[f"{name}_gain"].value or 0, default=None)
    slight = ", too slight a pattern to matter" if verdict == "negligible" else ""
    if best and figures["artifact_effect"] != figures["cue_effect"]:
        accuracy = percent(figures[f"{best}_accuracy"].value)
        said = [f"{accuracy} of the pairs can be labelled {_IN_PLAIN_WORDS[best]}{slight}."]
    elif top:
        said = [f"{percent(top['value'])} of the texts with '{top['token']}' are labelled '{top['label']}'{slight}."]
    else:
        said = [_found_none(len(found.z), dismissed)]

    if top:
        tied = int((found.p_values < LEVEL).any(axis=1).sum())
        said.append(
            f"With '{top['token']}', {top['value']:.1%} of the examples are {top['label']}, "
            f"against {top['chance']:.1%} of all. Words or pairs tied to a label: {tied:,}."
        )
    elif best:
        said.append(_found_none(len(found.z), dismissed))
    if shortcuts:
        scores = " and ".join(f"{figures[f'{name}_accuracy'].value:.1%} from {_SHORTCUTS[name]}" for name in shortcuts)
        said.append(f"Accuracy is {scores}, against {figures['majority_accuracy'].value:.1%} for the majority label.")
    elif figures["overlap_accuracy"].value is not None:
        said.append("Neither the second text alone nor word overlap clearly beats the majority label.")
    return " ".join(said)


def fair_or_stray(tokens: Sequence[Row]) -> str:
    """The words of a single text are the task itself, so only the person can tell a fair cue from a stray one."""
    tied = list(dict.fromkeys(row["token"] for row in telling(tokens)))
    single = [token for token in tied if not any(word in tied for word in token.split() if word != token)]
    return (
        f"Do these mean what their labels say: {listed(single, _MOST_ASKED)}? If so, they are the task itself: "
        "dismiss them. One that has nothing to do with its label is an artifact, and its examples need rewriting."
    )


def telling(tokens: Sequence[Row]) -> list[Row]:
    """The significant ones. An article comes along with its noun, and means nothing itself, so it is named last."""
    significant = [row for row in tokens if row["significant"]]
    return sorted(significant, key=lambda row: row["token"] in _ARTICLES)


def _found_none(tested: int, dismissed: Sequence[str]) -> str:
    if tested > 1:
        found = f"none of the {tested:,} frequent words and phrases clearly gives a label away."
    else:
        found = "no frequent word or phrase clearly gives a label away."
    return f"Apart from the words set aside, {found}" if dismissed else found.capitalize()
