"""What every source can do, and the simplest one: documents in memory."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, Self, TypeVar

from termsieve.base.arrays import Array
from termsieve.base.threads import follow_behind, two_at_a_time
from termsieve.tables.labels import Labels
from termsieve.text.documents import Texts, as_texts

if TYPE_CHECKING:
    import polars as pl

BATCH_CHARACTERS = 16_000_000
BATCHES_IN_MEMORY = 8  # no more text than this is loaded, which saves later passes and changes no result
ROW_CHARACTERS = 50  # what a row weighs in a batch besides its text
_MOST_IMBALANCE = 3  # between two sums that are added at once; more would copy more often, and less would hold more


class Addable(Protocol):
    def __add__(self, other: Self, /) -> Self: ...


Part = TypeVar("Part")
Result = TypeVar("Result")
Sum = TypeVar("Sum", bound=Addable)
Step = Callable[[Texts, Labels | None], Result]
StepWithIds = Callable[[Texts, Labels | None, "pl.DataFrame | None"], Result]


class Documents(NamedTuple):
    """One batch: texts, with their labels if they have any."""

    texts: Texts
    labels: Labels | None

    @classmethod
    def of(cls, texts: object, labels: object = None) -> "Documents":
        """Check a column of texts and its labels, in whatever containers the user has them."""
        checked = as_texts(texts)
        if labels is None:
            return cls(checked, None)
        return cls(checked, Labels.of(labels, len(checked)))

    @classmethod
    def of_rows(cls, rows: list[Any], labels: object = None) -> "Documents":
        """Like `of`, but without labels the rows may be (text, label) pairs."""
        are_pairs = labels is None and bool(rows) and isinstance(rows[0], tuple) and len(rows[0]) == 2
        if are_pairs:
            return cls.of([text for text, _ in rows], [label for _, label in rows])
        return cls.of(rows, labels)


class Source(ABC):
    """Batches of texts and labels. Each call of `each`, `total`, `matrix` or `label_column` is one pass over them."""

    is_weighted = False  # whether the labels carry sample weights

    @abstractmethod
    def each(self, step: Step[Result]) -> Iterable[Result]:
        """The step's result for every batch, in order. There is always at least one batch."""

    def each_with_ids(self, step: StepWithIds[Result]) -> Iterable[Result]:
        """Like `each`, but the step also gets the columns that name the rows, where the source has any."""
        return self.each(lambda texts, labels: step(texts, labels, None))

    def total(self, step: Step[Sum], overlapping: bool = False) -> Sum:
        """The sum of the step's results, added in a tree so that a large sum is rarely copied.

        `overlapping` allows two steps at once, on other threads, which is faster but takes the memory of both.
        """
        waiting: list[tuple[int, Sum]] = []  # sums, each with its number of batches; the largest comes first

        def take_in(result: Sum) -> None:
            n_batches = 1
            while waiting and waiting[-1][0] <= _MOST_IMBALANCE * n_batches:
                n_batches += waiting[-1][0]
                result = _sum_of(waiting.pop()[1], result)
            waiting.append((n_batches, result))

        if overlapping:
            with closing(two_at_a_time(lambda batch: step(*batch), self.each(Documents))) as results:
                follow_behind(results, take_in)
        else:
            follow_behind(self.each(step), take_in)
        result = waiting.pop()[1]
        while waiting:
            result = _sum_of(waiting.pop()[1], result)
        return result

    def matrix(self, step: Callable[[Texts], Part], join: Callable[[list[Part]], Result]) -> Result:
        """A matrix with one row for each text, joined from the step's results. Dask gives a lazy array."""
        return join(list(self.each(lambda texts, _: step(texts))))

    def label_column(
        self, step: Callable[[Texts], Part], join: Callable[[list[Part]], Result], classes: Array, multilabel: bool
    ) -> Result:
        """The labels that the step gives each text. Dask gives a lazy column, whose type the last two decide."""
        return self.matrix(step, join)

    def text_columns(self) -> tuple[str, ...]:
        """The names of the columns that the texts come from, if they come from a table."""
        return ()

    def for_model(self, text_columns: tuple[str, ...]) -> "Source":
        """The same rows, read from a model's own text columns unless the user named others."""
        return self

    def for_several_passes(self) -> "Source":
        """The same documents, as a source that can be gone through again: `Memory`, if they are few enough."""
        return self


class Memory(Source):
    """One batch."""

    def __init__(self, texts: Texts, labels: Labels | None) -> None:
        self.texts = texts
        self.labels = labels
        self.is_weighted = labels is not None and labels.weights is not None

    @classmethod
    def joined(cls, batches: Sequence[Documents]) -> "Memory":
        """One or more batches, end to end."""
        if len(batches) == 1:
            return cls(*batches[0])
        columns = [batch.texts for batch in batches]
        if isinstance(columns[0], list):
            texts: Texts = list(chain.from_iterable(columns))
        else:
            import polars as pl

            texts = pl.concat([column for column in columns if not isinstance(column, list)])
        labels = [batch.labels for batch in batches if batch.labels is not None]
        return cls(texts, Labels.concat(labels) if labels else None)

    def each(self, step: Step[Result]) -> Iterable[Result]:
        return [step(self.texts, self.labels)]

    def total(self, step: Step[Sum], overlapping: bool = False) -> Sum:
        return step(self.texts, self.labels)

    def matrix(self, step: Callable[[Texts], Part], join: Callable[[list[Part]], Result]) -> Result:
        return join([step(self.texts)])  # directly, since every call shows in the time to predict one text


def _sum_of(left: Sum, right: Sum) -> Sum:
    """Nothing else holds a step's results, so a type that can save memory by using them up may do so."""
    add = getattr(type(left), "_add_using_up", operator.add)
    return add(left, right)
