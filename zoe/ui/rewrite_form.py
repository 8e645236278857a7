"""The word and its phrases, a preview of the edits, and the repaired corpus to take away."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from zoe.commands import flags
from zoe.corpora.corpus import Corpus
from zoe.experiments.variants import Changes
from zoe.perturb.repair import Repaired, Repairer
from zoe.perturb.rewrite import PARTS_OF_SPEECH
from zoe.perturb.thesaurus import PAPERS_RATE, PAPERS_WORD, default_phrases
from zoe.report.marked import differences
from zoe.store.tables import FORMATS
from zoe.text.edits import edited
from zoe.text.forms import lemma
from zoe.ui.downloads import download, named
from zoe.ui.examples import one_page
from zoe.ui.inputs import linked
from zoe.ui.refusals import explained
from zoe.ui.share import share
from zoe.ui.text import card, notes, small


def ask_changes(corpus: Corpus) -> tuple[Changes, float]:
    """With the share of uses that the thesaurus data replaces."""
    left, right = st.columns(2)
    word = left.text_input("Word", PAPERS_WORD, **linked("word")).strip() or PAPERS_WORD
    about = "Only these uses are replaced. **any** replaces the word just as it is typed, in any language."
    part = right.selectbox("Part of speech", list(PARTS_OF_SPEECH), help=about, **linked("pos"))
    for_test, for_training = default_phrases(lemma(word.lower()), part, corpus)
    phrases = _lines(
        "Test phrases", for_test, f"{word}-{part}-{len(for_test)}", "One a line. Each makes a test set of its own."
    )
    trained = _lines(
        "Training phrases", for_training, f"{word}-{part}", "One a line. The thesaurus data draws on them."
    )
    rate = st.slider(
        "Share of uses that training replaces", 0.0, 1.0, PAPERS_RATE, 0.05, key="rate", persist_state="session"
    )
    return Changes(word=word, part_of_speech=part, phrases=phrases, train_phrases=trained), rate


def _lines(label: str, default: Sequence[str], scope: str, about: str) -> list[str]:
    typed = st.text_area(
        label,
        "\n".join(default),
        height="content",
        placeholder="One phrase a line",
        help=about,
        key=f"{label}-{scope}",
        persist_state="session",
    )
    return [line.strip() for line in typed.splitlines() if line.strip()]


def preview_edits(corpus: Corpus, changes: Changes, rate: float) -> None:
    key = (corpus.key, repr((corpus.root, corpus.kept_from)), str(changes.word), changes.part_of_speech)
    repairer = _repairer(corpus, key)
    options: dict[str, tuple[tuple[str, ...], float]] = {
        f"Test: {phrase}": ((phrase,), 1.0) for phrase in changes.phrases or ()
    }
    if changes.train_phrases:
        options["Training: the thesaurus data"] = (tuple(changes.train_phrases), rate)
    if not options:
        small("Give some phrases, and their edits show here.")
        return
    chosen = st.selectbox("Preview", list(options), key=f"preview-{hash(tuple(options)):x}")
    repaired = _repaired(repairer, key, *options[chosen])
    small(repaired.summary(changes.part_of_speech, options[chosen][1]))
    shown = one_page(repairer.changes(repaired), key=f"edits-{hash((key, chosen, rate)):x}", size=8)
    if shown:
        card("", [differences(text, edited(text, edits)) for _, text, edits in shown])
    if changes.train_phrases:
        wanted = {"word": changes.word, "pos": changes.part_of_speech, "with": changes.train_phrases, "rate": rate}
        phrases = tuple(changes.train_phrases)
        whole = _repaired(repairer, key, phrases, rate)
        share(("perturb", "rewrite", *corpus.opened_as, *flags(wanted), "-o", f"repaired{whole.own_ending}"))
        _download(whole, (*key, *phrases), rate)


def _download(repaired: Repaired, key: tuple[str, ...], rate: float) -> None:
    endings = list(dict.fromkeys([repaired.own_ending, *FORMATS]))
    above = st.container()  # so that what a copy lacks is read before the button is pressed
    beside = st.container(horizontal=True, vertical_alignment="center")
    ending = beside.selectbox("Format", endings, label_visibility="collapsed", width=120, key=f"format-{endings[0]}")
    with above, explained(stop=False):
        notes(repaired.warnings(ending))
        about = f"The whole corpus, with {rate:.0%} of the uses replaced by the training phrases."
        with beside:
            download(
                "Download the repaired corpus",
                partial(repaired.content, ending),
                named(f"repaired{ending}"),
                help=about,
            )


@st.cache_resource(max_entries=2, show_spinner="Finding the word's uses")
def _repairer(_corpus: Corpus, key: tuple[str, ...]) -> Repairer:
    return Repairer(_corpus, *key[2:])


@st.cache_resource(max_entries=6, show_spinner=False)
def _repaired(_repairer: Repairer, key: tuple[str, ...], phrases: tuple[str, ...], rate: float) -> Repaired:
    return _repairer.repair(phrases, rate=rate)
