"""Open a corpus by its catalogue name or its path."""

import hashlib
import os
from collections import defaultdict
from pathlib import Path

from zoe.corpora.catalogue import CatalogueEntry, catalogue
from zoe.corpora.corpus import Corpus
from zoe.corpora.formats import FORMATS, Reading, recognise
from zoe.corpora.json_file import SPLIT_NAMES, JsonFile, open_json
from zoe.errors import InputError


def load_corpus(reference: str | os.PathLike[str], *, split: str | None = None) -> Corpus:
    entry, paths = _resolve(reference)
    format_name, files, notes = _of_one_format(reference, [open_json(path, named) for path, named in paths])
    reading: Reading = FORMATS[format_name].load()(files)
    contents = [f"{file.split}:{file.digest}" for file in (*files, *reading.joined)]
    corpus = Corpus(
        name=entry.name if entry else Path(reference).expanduser().resolve().name,
        format=format_name,
        digest=hashlib.sha256(" ".join(sorted(contents)).encode()).hexdigest(),
        has_dialogues=reading.has_dialogues,
        read=reading.records,
        entry=entry,
        split=SPLIT_NAMES.get(split.lower(), split) if split else None,
        synthetic=all(isinstance(file.content, dict) and file.content.get("synthetic") is True for file in files),
        notes=notes,
    )
    splits = list(dict.fromkeys(file.split for file in files))
    if corpus.split not in (None, *splits):
        raise InputError(f"{corpus.name} has no split '{split}'. It has: {', '.join(splits)}.")
    if next(corpus.examples(), None) is None:
        reasons = ", ".join(f"{reason}: {count:,}" for reason, count in corpus.source.skipped.items())
        raise InputError(f"{corpus.name} has no usable examples" + (f" ({reasons})." if reasons else "."))
    return corpus


def fingerprint(reference: str) -> str:
    """A digest of the files behind a reference, without parsing them. It serves as a cache key."""
    digest = hashlib.sha256()
    paths = [path for path, _ in _resolve(reference)[1]]
    # If they are CANARD's, its records also depend on QuAC's files.
    for path in (*paths, *catalogue()["quac"].files_near(paths[0].parent).values()):
        if os.access(path, os.R_OK):
            digest.update(path.read_bytes())
    return digest.hexdigest()


def _resolve(reference: str | os.PathLike[str]) -> tuple[CatalogueEntry | None, list[tuple[Path, str | None]]]:
    if isinstance(reference, str) and (entry := catalogue().get(reference.lower())):
        if not (found := entry.local_files()):
            raise InputError(f"{entry.title} is not on this machine. {entry.how_to_get()}")
        return entry, [(path, split) for split, path in found.items()]
    path = Path(os.path.expanduser(reference))
    if os.path.isfile(path):
        return None, [(path, None)]
    if not os.fspath(reference) or not os.path.isdir(path):
        raise InputError(f"'{reference}' is neither a file, a folder nor a catalogue name ({', '.join(catalogue())}).")
    inside = [file for file in sorted(path.glob("[!.]*")) if file.name.lower().endswith((".json", ".json.gz"))]
    if not inside:
        raise InputError(f"{path} holds no .json or .json.gz file.")
    return None, [(file, None) for file in inside]


def _of_one_format(
    reference: str | os.PathLike[str], files: list[JsonFile]
) -> tuple[str, list[JsonFile], tuple[str, ...]]:
    by_format: dict[str, list[JsonFile]] = defaultdict(list)
    notes = []
    for file in files:
        if name := recognise(file):
            by_format[name].append(file)
        else:
            notes.append(f"{file.path.name} is in no known format, and was left out.")
    if "canard" in by_format:
        by_format.pop("quac", None)  # its reader joins them
    if not by_format:
        known = ", ".join(known.label for known in FORMATS.values())
        raise InputError(f"{reference} has no records in a format that ZOE reads ({known}).")
    if len(by_format) > 1:
        mixed = ", ".join(f"{same[0].path.name} is {FORMATS[name].label}" for name, same in by_format.items())
        raise InputError(f"{reference} mixes formats: {mixed}. Give one file, or a folder of one format.")
    return (*by_format.popitem(), tuple(notes))
