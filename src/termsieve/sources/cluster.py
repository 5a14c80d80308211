"""Dask: workers read and count their own partitions, and their results are added in a tree."""

import operator
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any, Generic, cast

from termsieve.base.messages import InputError, Message, holding_messages
from termsieve.base.threads import using_threads
from termsieve.corpus import label_key, open_corpus
from termsieve.corpus.row_checks import Sides, check_sides
from termsieve.sources.files import Files
from termsieve.sources.source import Result, Source, Step, StepWithIds, Sum
from termsieve.tables.labels import Labels
from termsieve.text.documents import Texts

try:
    import dask
    from dask.delayed import Delayed
    from dask.graph_manipulation import wait_on
    from dask.sizeof import sizeof
except ImportError:
    raise InputError('This needs Dask, which is an extra. Install it with: pip install "termsieve[dask]"') from None

_FEW_PARTITIONS = 16  # whose results may all be held at once

Job = Callable[[Source], Result]  # what a worker does with one partition


@dataclass
class Reply(Generic[Result]):
    """What a worker sends back: its result, and the warnings and notices that are meant for the user."""

    result: Result
    messages: list[Message]

    def __add__(self: "Reply[Sum]", other: "Reply[Sum]") -> "Reply[Sum]":
        return Reply(self.result + other.result, self.messages + other.messages)

    def __sizeof__(self) -> int:
        return sizeof(self.result)


class Partitions(Source):
    """Documents in partitions, each of which a worker opens as a source of its own.

    A task has no side effects, so one that is run again after a worker is lost counts nothing twice.
    """

    def __init__(self) -> None:
        self._said: set[Message] = set()

    @abstractmethod
    def _partitions(self) -> tuple[Callable[..., Source], Sequence[Sequence[object]]]:
        """The function that opens a partition, and each partition's arguments to it."""

    def map(self, job: Job[Result]) -> list[Result]:
        """The job's result for each partition, in order."""
        replies = dask.compute(*self._tasks(job, _run_and_reply))
        return [self._receive(reply) for reply in replies]

    def each(self, step: Step[Result]) -> Iterable[Result]:
        return chain.from_iterable(self.map(lambda source: list(source.each(step))))

    def each_with_ids(self, step: StepWithIds[Result]) -> Iterable[Result]:
        return chain.from_iterable(self.map(lambda source: list(source.each_with_ids(step))))

    def total(self, step: Step[Sum], overlapping: bool = False) -> Sum:
        sums = self._tasks(lambda source: source.total(step), _run_and_reply)
        if 2 < len(sums) <= _FEW_PARTITIONS:
            # A waiting addition takes a place in its worker's queue, which would leave the last partitions to another.
            sums = list(wait_on(*sums))
        while len(sums) > 1:
            pairs = zip(sums[::2], sums[1::2], strict=False)
            added = [dask.delayed(operator.add)(left, right) for left, right in pairs]
            odd_one = sums[2 * len(added) :]
            sums = added + odd_one
        return self._receive(sums[0].compute())

    def _tasks(self, job: Job[object], run: Callable[..., object]) -> list[Delayed]:
        opener, partitions = self._partitions()
        shared = dask.delayed([opener, job], traverse=False)  # sent to each worker once
        return [dask.delayed(run)(shared, *partition) for partition in partitions]

    def _receive(self, reply: Reply[Result]) -> Result:
        """The result. Its messages are passed on, once each, since every pass over a file repeats them."""
        for message in reply.messages:
            if message not in self._said:
                self._said.add(message)
                message.say()
        return reply.result


def run_job(shared: list[Callable[..., Any]], *partition: object) -> Any:
    """On a worker: open a partition, and do the job."""
    opener, job = shared
    with using_threads(1):  # Dask runs a task on each of its threads already
        return job(opener(*partition))


def _run_and_reply(shared: list[Callable[..., Any]], *partition: object) -> Reply[object]:
    with holding_messages() as messages:
        return Reply(run_job(shared, *partition), messages)


class RemoteFiles(Partitions):
    """Each file is a partition, which only a worker opens. `reading` holds the keywords of `open_corpus`."""

    def __init__(self, paths: Sequence[str], reading: dict[str, Any]) -> None:
        super().__init__()
        self._paths = paths
        self._reading = reading
        self.is_weighted = reading.get("weight") is not None
        self._class_names: dict[str, str] = {}  # by `label_key`, as the first file that has the class spells it

    def _partitions(self) -> tuple[Callable[..., Source], Sequence[Sequence[object]]]:
        return partial(_open_file, self._reading, self._class_names), [[path] for path in self._paths]

    def each_part(self, job: Callable[[Files], Iterable[Result]]) -> Iterable[Result]:
        """What a job yields from each file, in order."""
        return chain.from_iterable(self.map(lambda source: list(job(cast(Files, source)))))

    def compare_files(self) -> None:
        """Do what takes more than one file: stop on a split between files, and drop those with no wanted rows."""
        each_file = self.map(lambda source: cast(Files, source).corpus.first_sides())
        with_rows = [(path, found) for path, found in zip(self._paths, each_file, strict=True) if found is not None]
        sides: Sides = {}
        for path, found in with_rows:
            for column, cells in found.items():
                sides.setdefault(column, {}).update(cells)
            check_sides(path, sides)
        if with_rows:  # Otherwise reading them will say so.
            self._paths = [path for path, _ in with_rows]

    def text_columns(self) -> tuple[str, ...]:
        first_file = self._tasks(lambda source: source.text_columns(), _run_and_reply)[0]
        return self._receive(first_file.compute())

    def total(self, step: Step[Sum], overlapping: bool = False) -> Sum:
        """Files that turn out to spell a class differently are read again, all with the first spelling."""
        found: _WithClasses[Sum] = super().total(partial(_WithClasses.of, step))
        self._class_names.update({label_key(name): name for name in reversed(found.classes)})
        if len(self._class_names) == len(found.classes):
            return found.result
        return super().total(step)


@dataclass
class _WithClasses(Generic[Sum]):
    """A step's result, and the classes that it met, in order."""

    result: Sum
    classes: dict[str, None]

    @classmethod
    def of(cls, step: Step[Sum], texts: Texts, labels: Labels | None) -> "_WithClasses[Sum]":
        classes = [] if labels is None else labels.classes.tolist()
        return cls(step(texts, labels), dict.fromkeys(classes))

    def __add__(self, other: "_WithClasses[Sum]") -> "_WithClasses[Sum]":
        return _WithClasses(self.result + other.result, self.classes | other.classes)

    def __sizeof__(self) -> int:
        return sizeof(self.result)


def _open_file(reading: dict[str, Any], class_names: dict[str, str], path: str) -> Files:
    corpus = open_corpus(path, **reading)
    corpus.adopt_spellings(class_names)
    return Files(corpus)


@contextmanager
def files_on_cluster(address: str, paths: Sequence[str], reading: dict[str, Any]) -> Iterator[RemoteFiles]:
    """Connect to a scheduler, whose workers will read the files."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError('--scheduler needs Dask. Install it with: pip install "termsieve[dask]"') from None
    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach the Dask scheduler at {address}: {error}. Check the address.") from None
    with client:
        files = RemoteFiles(paths, reading)
        if len(paths) > 1 and (reading.get("refuse_split") or reading.get("where")):
            files.compare_files()
        yield files
