"""Label artifacts: can the label be told from single words, from part of the input, or from word overlap?"""

import warnings
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zoe.audits.artifacts import AccuracyRow, TokenRow
from zoe.audits.artifacts.cues import Cues, read_cues, with_shapes
from zoe.audits.artifacts.verdict import artifact_doubt, fair_or_stray, rare_labels, summary_of
from zoe.audits.results import BIASED, Sighting, affected_table, dismissed_words, listed, without_result
from zoe.core.finding import Figure, Finding, columns_of
from zoe.core.processes import LATE_IMPORT
from zoe.core.records import Dialogue, LabelledText
from zoe.core.wording import too_few
from zoe.corpora.corpus import Corpus
from zoe.corpora.labelled_view import NO_SPAN, labelled_texts, why_unlabelled
from zoe.stats import bootstrap
from zoe.stats.association import Association, associate
from zoe.stats.proportions import LEVEL, binomial_tail
from zoe.stats.seeds import derive_seed
from zoe.stats.verdicts import MIN_GROUPS_FOR_VERDICT, above_zero, size_verdict

EXAMPLES_LISTED = 100
_TOKENS_LISTED = 100
_SIGNIFICANT_LISTED = 1000
_MOST_LABELS = 500
_MOST_TRAINED_ON = 60_000
_GUESSERS = ("majority", "partial_input", "overlap")
UNLABELLED = "in a file or split without labels"


def audit_artifacts(corpus: Corpus, *, dismiss: Sequence[str] = ()) -> Finding:
    reason = why_unlabelled(corpus) or ("Its labels are primes." if corpus.profile.has_primes else None)
    if reason:
        return without_result(corpus, "artifacts", f"Label artifacts need labelled texts. {reason}")
    dismissed = dismissed_words(corpus, dismiss)
    texts = list(labelled_texts(corpus))
    cues = read_cues(texts, dismissed, joins_copies=True)
    groups = len(set(cues.groups.tolist()))
    lack = f"{too_few('independent texts or groups', groups)} A verdict needs {MIN_GROUPS_FOR_VERDICT}."
    if corpus.holds(Dialogue):  # where a few spans are a side matter
        annotated = len(set(cues.groups[np.array(cues.label_names)[cues.labels] != NO_SPAN].tolist()))
        if annotated < MIN_GROUPS_FOR_VERDICT:
            summary = f"Label artifacts need {MIN_GROUPS_FOR_VERDICT} dialogues with spans, and this has {annotated}."
            return without_result(corpus, "artifacts", summary)
    if groups < 3:
        return without_result(corpus, "artifacts", lack, "too_little_data")
    if not 2 <= len(cues.label_names) <= _MOST_LABELS:
        summary = (
            f"Label artifacts need from 2 to {_MOST_LABELS} labels, and this corpus has {len(cues.label_names):,}."
        )
        return without_result(corpus, "artifacts", summary)

    figures, accuracy, clear = _accuracies(cues)
    found = associate(cues.features, cues.labels, cues.groups)
    if not clear and not (found.p_values < LEVEL).any():  # telling words change the shape too, so they go first
        cues = with_shapes(cues, texts, dismissed)
        found = associate(cues.features, cues.labels, cues.groups)
    tokens = _token_table(cues, found)
    figures["cue_effect"], strongest = _strongest_cue(cues, found)
    if strongest is not None:
        clear.append("cue_effect")
    largest = max(clear, key=lambda name: figures[name].value or 0, default=None)
    figures["artifact_effect"] = figures[largest] if largest else Figure(None)
    has_verdict = groups >= MIN_GROUPS_FOR_VERDICT or strongest is not None  # the words' test is exact
    verdict = (size_verdict(figures[largest]) if largest else "none") if has_verdict else None
    points_to_own = cues.features @ (found.p_values < LEVEL).astype(np.float32)
    is_affected = points_to_own[np.arange(len(cues.ids)), cues.labels] > 0
    is_pair, withheld = cues.overlap is not None, None
    if verdict in BIASED and not is_pair:
        withheld = fair_or_stray(tokens)
    elif verdict and verdict not in BIASED:
        withheld = artifact_doubt(cues, found, figures)
    summary = summary_of(verdict, figures, tokens, found, clear, dismissed) if verdict else lack
    tables: dict[str, list[Any]] = {"tokens": tokens, "accuracy": accuracy}
    tables["affected"] = affected_table(map(Sighting, cues.ids, cues.groups, cues.annotators, is_affected))
    return Finding(
        kind="artifacts",
        status="ok" if verdict else "too_little_data",
        verdict=verdict,
        source=corpus.source,
        settings={"dismissed": dismissed, "split": corpus.split},
        summary=f"{summary} Dismissed: {listed(dismissed)}." if dismissed else summary,
        figures=figures,
        tables=tables,
        warnings=[*corpus.warnings, *_warnings(cues, corpus, groups)],
        checked=_checked(cues, corpus.profile.label_columns),
        left_out=_left_out(corpus),
        set_aside=dismissed,
        withheld=withheld,
    )


def _checked(cues: Cues, label_columns: Sequence[str]) -> str:
    checked = f"the words of {len(cues.ids):,} labelled texts"
    if cues.overlap is not None:
        checked = f"the words and the overlap of {len(cues.ids):,} labelled pairs"
    if label_columns:
        checked += f", with the label in '{label_columns[0]}' and not in {listed(label_columns[1:])}"
    return checked


def _warnings(cues: Cues, corpus: Corpus, groups: int) -> list[str]:
    notes = []
    if rare := [name for name, is_rare in zip(cues.label_names, rare_labels(cues), strict=True) if is_rare]:
        notes.append(f"These labels are so rare that their cues may be missed: {listed(rare)}.")
    if not corpus.holds(Dialogue) and groups < 0.9 * corpus.source.groups:
        notes.append(f"Near-copies count as one, which leaves {groups:,} independent texts or groups.")
    return notes


def _left_out(corpus: Corpus) -> dict[str, int]:
    """The records that gave no labelled text: in dialogues, those of a split without spans."""
    if corpus.holds(Dialogue):
        used = {text.split for text in labelled_texts(corpus)}
        unused = sum(count for split, count in corpus.source.splits.items() if split not in used)
    else:
        unused = sum(isinstance(record, LabelledText) and record.label is None for record in corpus.usable())
    return {UNLABELLED: unused} if unused else {}


def _token_table(cues: Cues, found: Association) -> list[TokenRow]:
    """The largest z-scores, and beyond them the significant ones."""
    order = np.argsort(-found.z, axis=None, kind="stable")
    significant = order[found.p_values.ravel()[order] < LEVEL][:_SIGNIFICANT_LISTED]
    listed = order[np.isin(order, [*order[:_TOKENS_LISTED], *significant]) & (found.z.ravel()[order] > 0)]
    by_token = cues.features.tocsc()
    rows: list[TokenRow] = []
    for token, label in zip(*np.unravel_index(listed, found.z.shape), strict=True):
        holders = by_token.indices[by_token.indptr[token] : by_token.indptr[token + 1]]
        rows.append(
            {
                "token": cues.tokens[token][1],
                "part": cues.tokens[token][0],
                "label": cues.label_names[label],
                "z": float(found.z[token, label]),
                "pmi": float(found.pmi[token, label]),
                "p": float(found.p_values[token, label]),
                "significant": bool(found.p_values[token, label] < LEVEL),
                **columns_of(bootstrap.wilson(int(found.hits[token, label]), len(holders))),
                "chance": float((cues.labels == label).mean()),
                "examples": cues.ids[holders[cues.labels[holders] == label][:EXAMPLES_LISTED]].tolist(),
            }
        )
    return rows


def _accuracies(cues: Cues) -> tuple[dict[str, Figure], list[AccuracyRow], list[str]]:
    """The figures, their table, and the names of the gains over the majority label that are beyond doubt."""
    held_out = thirds_of(cues.groups) == 0
    true, groups = cues.labels[held_out], cues.groups[held_out]
    inputs: dict[str, Any] = {"majority": None}
    if cues.overlap is not None:
        inputs |= {"partial_input": cues.of_part("text_pair"), "overlap": cues.overlap}
    guesses = {name: guess_labels(features, cues.labels, held_out) for name, features in inputs.items()}
    figures = {f"{name}_accuracy": Figure(None) for name in _GUESSERS}
    rows: list[AccuracyRow] = []
    clear = []
    for name, guessed in guesses.items():
        right = guessed == true
        figures[f"{name}_accuracy"] = bootstrap.share(right, groups)
        counts = {cues.label_names[label]: count for label, count in sorted(Counter(guessed.tolist()).items())}
        examples = cues.ids[held_out][right][:EXAMPLES_LISTED].tolist()
        rows.append({"from": name, **columns_of(figures[f"{name}_accuracy"]), "guesses": counts, "examples": examples})
        if name != "majority":
            gains = right.astype(float) - (guesses["majority"] == true)
            figures[f"{name}_gain"] = bootstrap.mean(gains, groups)
            # McNemar's exact test, at a level that leaves room for the words' test.
            is_clear = binomial_tail((gains > 0).sum(), (gains != 0).sum(), 0.5) < LEVEL / 5
            if is_clear and above_zero(figures[f"{name}_gain"]) and len(set(groups)) >= MIN_GROUPS_FOR_VERDICT:
                clear.append(f"{name}_gain")
    return figures, rows, clear


def thirds_of(groups: NDArray[Any]) -> NDArray[np.intp]:
    """The third of the groups that each example is in. The audit holds out the first."""
    names = sorted(set(groups.tolist()), key=lambda group: derive_seed("artifacts", group))
    size = max(1, len(names) // 3)
    third = {name: min(place // size, 2) for place, name in enumerate(names)}
    return np.array([third[group] for group in groups])


def guess_labels(features: Any, labels: NDArray[np.intp], held_out: NDArray[np.bool_]) -> NDArray[np.intp]:
    """Logistic regression, trained on the other examples. Without features, the majority label."""
    with LATE_IMPORT:
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.linear_model import LogisticRegression

    training = np.flatnonzero(~held_out)
    training = training[np.random.default_rng(0).permutation(len(training))[:_MOST_TRAINED_ON]]
    if features is None or not features.shape[1] or len(set(labels[training].tolist())) < 2:
        return np.full(held_out.sum(), np.bincount(labels[training]).argmax())
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        warnings.simplefilter("ignore", UserWarning)  # that there are many labels
        model = LogisticRegression(C=0.5, max_iter=150).fit(features[training], labels[training])
    return np.asarray(model.predict(features[np.flatnonzero(held_out)]))


def _strongest_cue(cues: Cues, found: Association) -> tuple[Figure, int | None]:
    """Among the significant tokens, the largest gap between its rate under its label and under the others."""
    if not (significant := found.p_values < LEVEL).any():
        return Figure(None), None
    token, label = np.unravel_index(np.argmax(np.where(significant, found.excess, -1)), significant.shape)
    has_token = cues.features[:, [token]].toarray().ravel()
    return bootstrap.contrast(has_token, cues.labels == label, cues.groups), int(token)
