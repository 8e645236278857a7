"""A patched corpus as its output's name asks: the file, archive or folder that it came in, or a conversion."""

import hashlib
import io
import os
import shutil
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path, PurePath
from typing import Literal

from zoe.core.errors import InputError
from zoe.core.finding import Row
from zoe.corpora.files import limits
from zoe.corpora.files.members import Member
from zoe.corpora.writing import archives, arrow
from zoe.corpora.writing.conversions import conversion
from zoe.corpora.writing.cut_workbooks import fragile_parts, workbook_of_values
from zoe.corpora.writing.patched_corpus import PatchedCorpus, PatchedFile
from zoe.corpora.writing.text_files import patched_lines, patched_text_file, streams
from zoe.corpora.writing.workbooks import patched_workbook
from zoe.store.access import is_allowed
from zoe.store.tables import FORMATS, looks_like_formula, output_folder, write_output

FOLDER = ""
_SUFFIXES = {"json_lines": (".jsonl", ".ndjson"), "json": (".json",), "parquet": (".parquet",), "workbook": (".xlsx",)}
_SEPARATED = {",": (".csv",), ";": (".csv",), "\t": (".tsv",)}
_TAR_GZ = (".tar.gz", ".tgz")

_Way = Literal["file", "archive", "folder", "conversion"]


def ending_of(path: PurePath) -> str:
    """Such as `.csv` or `.csv.gz`. The `.2` of `repaired-1.2` is none."""
    name = path.name.lower()
    suffix = PurePath(name.removesuffix(".gz")).suffix
    return (suffix if suffix[1:].isalpha() else "") + (".gz" if name.endswith(".gz") else "")


def own_ending(patched: PatchedCorpus) -> str:
    """That of a single file which loses nothing. A folder's is `.zip`."""
    root = patched.corpus.root
    if root and root.is_file():
        return ending_of(root)
    if len(patched.files) == 1:
        return _plain_ending(patched.files[0])
    return ".zip" if patched.is_folder else ".parquet"


def ending_for(patched: PatchedCorpus, target: Path) -> str:
    return FOLDER if patched.is_folder and target.is_dir() else ending_of(target)


def write(patched: PatchedCorpus, target: Path) -> None:
    ending, inputs = ending_for(patched, target), patched.corpus.sources
    if ending == FOLDER and patched.is_folder:
        with output_folder(target, inputs=inputs) as folder:
            fill_folder(patched, folder)
    else:
        write_output(target, _parts(patched, ending), inputs=inputs)


def content(patched: PatchedCorpus, ending: str) -> bytes:
    return b"".join(_parts(patched, ending))


def _parts(patched: PatchedCorpus, ending: str) -> Iterable[bytes]:
    """JSON Lines come a few at a time, and other formats whole."""
    way, root = _way(patched, ending), patched.corpus.root
    if way == "folder":
        return [zipped_folder(patched)]
    if way == "archive" and root:
        return [archive_content(root, root.name, patched.all_files)]
    plain = _file_parts(patched.files[0]) if way == "file" else conversion(patched, ending.removesuffix(".gz"))
    return archives.gzipped_parts(plain) if ending.endswith(".gz") else plain


def is_conversion(patched: PatchedCorpus, ending: str) -> bool:
    return _way(patched, ending) == "conversion"


def notes(patched: PatchedCorpus, ending: str) -> list[str]:
    """What an output with this ending lacks of the original."""
    said = []
    if left_out := sum(patched.sizes.values()) - sum(patched.staying.values()):
        said.append(f"The copy holds only the split {patched.corpus.split}. Rows left out: {left_out:,}.")
    if not is_conversion(patched, ending):
        for member in (file.member for file in patched.files if file.is_cut_workbook):
            said.append(f"Formulas can't follow removed rows, so {member.name} is written with their values.")
            if fragile := ", ".join(fragile_parts(member)):
                said.append(f"In the copy of {member.name}, these may be lost or point at other rows: {fragile}.")
    elif patched.files or patched.is_dataset:
        joined = f"joins {len(patched.files):,} files. It " if len(patched.files) > 1 else ""
        better = "a folder or .zip" if patched.is_folder and len(patched.files) != 1 else own_ending(patched)
        said.append(
            f"This conversion {joined}keeps every row and column, but not the rest of the original's layout. "
            f"To keep that too, write {better or 'a name without an ending'}."
        )
    return said


def formula_notes(rows: Callable[[], Iterable[Row]], ending: str) -> list[str]:
    if ending in (".csv", ".tsv") and any(looks_like_formula(cell) for row in rows() for cell in row.values()):
        return [
            "Some cells start as a formula does, and are kept as they are. To open them in a spreadsheet, write .xlsx."
        ]
    return []


def _way(patched: PatchedCorpus, ending: str) -> _Way:
    root, files, plain = patched.corpus.root, patched.files, ending.removesuffix(".gz")
    if patched.is_folder and ending in (FOLDER, ".zip"):
        return "folder"
    is_archive = root is not None and root.is_file() and files[0].member.name != root.name
    if root and is_archive and (ending == ending_of(root) or {ending, ending_of(root)} <= set(_TAR_GZ)):
        return "archive"
    if len(files) == 1 and plain in _endings(files[0]):
        return "file"
    if plain in FORMATS:
        return "conversion"
    endings = ", ".join(dict.fromkeys(filter(None, [own_ending(patched), *FORMATS])))
    problem = f"write {patched.corpus.name} as {ending}" if ending else "write a file whose name has no ending"
    folder = ", or name a folder" if patched.is_folder else ""
    raise InputError(f"ZOE can't {problem}. End the name with one of: {endings}{folder}.")


def _plain_ending(file: PatchedFile) -> str:
    return ending_of(PurePath(file.member.name)).removesuffix(".gz")


def _endings(file: PatchedFile) -> tuple[str, ...]:
    """Its own, and those that suit what it holds: JSON Lines may have been called `.json`."""
    fitting = _SUFFIXES.get(file.format) or _SEPARATED.get(file.tables[0][0].layout.dialect["delimiter"], ())
    return _plain_ending(file), *fitting


def require_unchanged(member: Member) -> None:
    digest = hashlib.sha256()
    with member.open() as stream:
        while block := stream.read(limits.MB):
            digest.update(block)
    if digest.hexdigest() != member.digest:
        raise InputError(f"{member.name} has changed since it was read. Open it again.")


def _file_parts(file: PatchedFile) -> Iterable[bytes]:
    """Without any gzip."""
    require_unchanged(file.member)
    table, rows = file.tables[0]
    return patched_lines(file.member, rows) if streams(table) else [_whole_file(file)]


def _whole_file(file: PatchedFile) -> bytes:
    with file.member.open() as stream:
        content = bytes(stream.read())
    changed = [(table, rows) for table, rows in file.tables if rows]
    if not changed:
        return content
    if file.is_cut_workbook:
        return workbook_of_values(content, changed)
    if file.format == "workbook":
        return patched_workbook(content, changed)
    if file.format == "parquet":
        return arrow.patched_parquet(content, changed[0][1])
    return patched_text_file(file.member, content, changed)


def archive_content(path: Path, name: str, files: Sequence[PatchedFile]) -> bytes:
    """`name` is the archive's own, with which its members' names start."""
    changed = {
        file.member.name.removeprefix(f"{name}/"): None if file.is_emptied else b"".join(_as_packed(file))
        for file in files
        if file.is_changed
    }
    return archives.repacked(path.read_bytes(), changed) if changed else path.read_bytes()


def fill_folder(patched: PatchedCorpus, folder: Path) -> None:
    """Files that are no part of the corpus, such as its guideline, come along."""
    root = patched.corpus.root
    if patched.is_dataset or root is None:
        arrow.save_dataset([(source.table, patched.patches_of(source.table)) for source in patched.sources], folder)
        return
    changed: dict[Path, list[PatchedFile]] = defaultdict(list)
    for file in patched.all_files:
        if file.is_changed:
            changed[file.member.path].append(file)
    for path in sorted({*_visible_files(root, folder), *(file.member.path for file in patched.all_files)}):
        name = path.relative_to(root).as_posix()
        if path in changed and changed[path][0].member.name == name and changed[path][0].is_emptied:
            continue
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if path not in changed:
            shutil.copyfile(path, folder / name)
        elif changed[path][0].member.name == name:
            with (folder / name).open("wb") as copy:
                copy.writelines(_as_packed(changed[path][0]))
        else:
            (folder / name).write_bytes(archive_content(path, name, changed[path]))


def zipped_folder(patched: PatchedCorpus) -> bytes:
    with tempfile.TemporaryDirectory(prefix="zoe-copy-") as aside:
        fill_folder(patched, Path(aside))
        return zipped(Path(aside))


def zipped(folder: Path) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in sorted(filter(Path.is_file, folder.rglob("*"))):
            archive.write(file, file.relative_to(folder))
    return content.getvalue()


def _as_packed(file: PatchedFile) -> Iterable[bytes]:
    with file.member.open_raw() as raw:
        is_gzip = raw.read(2) == archives.GZIP
    return archives.gzipped_parts(_file_parts(file)) if is_gzip else _file_parts(file)


def _visible_files(root: Path, copy: Path) -> Iterator[Path]:
    """Not those in `.git`, nor those of a copy that is being written inside the folder."""
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = [name for name in subfolders if not name.startswith(".") and Path(folder, name) != copy]
        files = (Path(folder, name) for name in names if not name.startswith("."))
        yield from (file for file in files if file.is_file() and is_allowed(file))
