"""One run's folder: its files, and its state."""

import os
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, TypedDict, TypeVar

from filelock import FileLock, Timeout
from pydantic import TypeAdapter

from zoe.core import processes
from zoe.core.errors import InputError
from zoe.core.records import GroundedExample, LabelledText
from zoe.core.registry import resolve
from zoe.store import files
from zoe.store.inputs import note_input
from zoe.store.kind import RunKind, run_kinds
from zoe.store.spec import RUN_FORMAT, Frozen, RunSpec, Settings, Spec, parse_as

State = Literal["queued", "running", "done", "failed", "cancelled", "interrupted"]
ACTIVE: tuple[State, ...] = ("queued", "running")
RESUMABLE: tuple[State, ...] = ("failed", "cancelled", "interrupted")

_ADAPTERS: dict[type, TypeAdapter[list[Any]]] = {}  # building one takes far longer than using it

R = TypeVar("R")
S = TypeVar("S", bound=Spec)


class Status(Frozen):
    state: State
    since: datetime
    error: str | None = None
    pid: int | None = None


class Progress(Frozen):
    stage: str
    done: int
    total: int
    fraction: float  # of the whole run
    seconds_left: float | None
    seconds_spent: float  # over every attempt


class EpochRow(TypedDict):
    epoch: int
    dev_score: float
    best: bool  # its weights were kept


class Run:
    """A run folder. Its specification is fixed, but for its name and its calls at once. All else is read afresh."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.id = folder.name
        self.log_file = folder / "log.txt"
        self.weights = folder / "weights"
        self.scratch = folder / "scratch"  # checkpoints and partial generations, removed when the run is done

    def __repr__(self) -> str:
        return f"Run({self.id!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Run) and other.folder == self.folder

    def __hash__(self) -> int:
        return hash(self.folder)

    @classmethod
    def create(
        cls,
        folder: Path,
        spec: Spec,
        records: Mapping[str, Sequence[object]],
        launch: Mapping[str, object] | None = None,
        predictions: Sequence[Mapping[str, Any]] = (),
    ) -> "Run":
        """Write a queued run or, with its predictions, a finished one. Its folder appears whole or not at all."""
        with files.folder_written_aside(folder) as aside:
            files.write_json(aside / "spec.json", spec.model_dump(mode="json"))
            for split, examples in records.items():
                rows = _list_of(type(examples[0])).dump_python(list(examples), mode="json") if examples else []
                files.write_rows(aside / "records" / f"{split}.jsonl.gz", rows)
            if launch:
                cls(aside).write_note("launch", launch)
            if predictions:
                cls(aside).write_rows("predictions", predictions)
            cls(aside)._write_status(Status(state="done" if predictions else "queued", since=spec.created))
        return cls(folder)

    @cached_property
    def about(self) -> Spec:
        """The specification, whatever the kind of run."""
        with self._reading("spec.json") as path:
            stored = files.read_json(path)
            is_newer = stored["format"] > RUN_FORMAT
            kind = "" if is_newer else str(stored["kind"])
        if is_newer:
            raise InputError(f"Run {self.id} has format {stored['format']}, from a newer ZOE. Upgrade ZOE to open it.")
        if kind not in run_kinds():
            raise InputError(
                f"Run {self.id} is of kind {kind}, from a newer ZOE or a plug-in. "
                "Upgrade ZOE, or install the plug-in, to open it."
            )
        with self._reading("spec.json"):
            return run_kinds()[kind].spec.model_validate(stored)

    @property
    def kind(self) -> RunKind:
        return run_kinds()[self.about.kind]

    @property
    def view(self) -> Any:
        """Its kind's `LaunchView`."""
        return resolve(self.kind.view)()

    @property
    def spec(self) -> RunSpec:
        """The specification of a run that has a score on a test set, and so can be compared."""
        return self.spec_of(RunSpec)

    def spec_of(self, spec_type: type[S]) -> S:
        if not isinstance(self.about, spec_type):
            wanted = next(name for name, kind in run_kinds().items() if issubclass(kind.spec, spec_type))
            raise InputError(f"Run {self.id} is of kind {self.about.kind}, and this needs one of kind {wanted}.")
        return self.about

    @property
    def state(self) -> State:
        return self.status().state

    def status(self) -> Status:
        status = self._stored_status()
        if status.state == "running" and not self.is_executing():
            status = self._stored_status()  # it may have finished since the first look
            if status.state == "running":
                return Status(state="interrupted", since=status.since, error="Its process ended before the run did.")
        return status

    def require_done(self) -> None:
        if self.state != "done":
            raise InputError(f"Run {self.id} is {self.state}, so it has no scores yet.")

    def move_to(
        self, state: State, *, only_from: tuple[State, ...], error: str | None = None, pid: int | None = None
    ) -> Status | None:
        """Change the stored state if it is one of `only_from`, and return the status that it replaced."""
        with FileLock(self.folder / ".state.lock"):
            before = self._stored_status()
            if before.state not in only_from:
                return None
            self._write_status(Status(state=state, since=datetime.now().astimezone(), error=error, pid=pid))
            return before

    def execution_lock(self) -> FileLock:
        """Held by the process that executes the run. The system frees it however that process ends."""
        return FileLock(self.folder / ".run.lock")

    def is_executing(self) -> bool:
        try:
            with self.execution_lock().acquire(timeout=0):
                return False
        except Timeout:
            return True

    def records(self, split: str, record_type: type[R]) -> list[R]:
        with self._reading(f"records/{split}.jsonl.gz") as path:
            return _list_of(record_type).validate_python(files.read_rows(path))

    def examples(self, split: str) -> list[GroundedExample]:
        return self.records(split, GroundedExample)

    def has_records(self, split: str) -> bool:
        return (self.folder / "records" / f"{split}.jsonl.gz").exists()

    def texts(self, split: str) -> list[LabelledText]:
        return self.records(split, LabelledText)

    def rows(self, table: str) -> list[Any]:
        """A table such as `loss`, `epochs` or `predictions`; empty until the run writes it. Callers name the type."""
        with self._reading(f"{table}.jsonl") as path, suppress(FileNotFoundError):
            return files.read_rows(path)
        return []

    def write_rows(self, table: str, rows: Sequence[Mapping[str, Any]]) -> None:
        if processes.is_first():
            files.write_rows(self.folder / f"{table}.jsonl", rows)

    def note(self, name: str) -> dict[str, Any]:
        """A note such as `launch`, `environment`, `alignment` or `choice`; empty until the run writes it."""
        with self._reading(f"{name}.json") as path, suppress(FileNotFoundError):
            return files.read_json(path)
        return {}

    def write_note(self, name: str, content: Mapping[str, Any]) -> None:
        if processes.is_first():
            files.write_json(self.folder / f"{name}.json", content)

    def progress(self) -> Progress | None:
        stored = self.note("progress")
        return Progress.model_validate(stored) if stored else None

    def size(self) -> int:
        """In bytes. Files come and go while it runs."""
        total = 0
        for folder, _, names in os.walk(self.folder):
            for name in names:
                with suppress(OSError):
                    total += os.lstat(Path(folder, name)).st_size
        return total

    def rename(self, name: str) -> None:
        with self._reading("spec.json") as path:
            stored = files.read_json(path)
        files.write_json(path, stored | {"name": name})
        self.__dict__.pop("about", None)

    def limit_calls(self, concurrency: int) -> None:
        """How many go to a server at once decides no result, so it may change before a resume."""
        with self._reading("spec.json") as path:
            stored = files.read_json(path)
        if not stored.get("settings", {}).get("base_url"):
            raise InputError(f"Run {self.id} calls no server, so it has no limit on calls at once.")
        stored["settings"]["concurrency"] = parse_as(Settings, {"concurrency": concurrency}).concurrency
        files.write_json(path, stored)
        self.__dict__.pop("about", None)

    def log(self) -> str:
        return self.log_file.read_text(encoding="utf-8", errors="replace") if self.log_file.exists() else ""

    def _stored_status(self) -> Status:
        with self._reading("state.json") as path:
            return Status.model_validate(files.read_json(path))

    def _write_status(self, status: Status) -> None:
        files.write_json(self.folder / "state.json", status.model_dump(mode="json"))

    @contextmanager
    def _reading(self, name: str) -> Iterator[Path]:
        note_input(self.folder)
        try:
            yield self.folder / name
        except (OSError, EOFError, ValueError, KeyError, TypeError, zlib.error) as error:
            raise InputError(f"Run {self.id} is damaged: its {name} is missing or can't be read.") from error


def _list_of(record_type: Any) -> TypeAdapter[list[Any]]:
    if record_type not in _ADAPTERS:
        _ADAPTERS[record_type] = TypeAdapter(list[record_type])
    return _ADAPTERS[record_type]
