"""Sources whose documents have weights, which travel in each batch's `Labels`."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

from termsieve.base.arrays import Array
from termsieve.base.messages import InputError
from termsieve.sources.source import Documents, Memory, Result, Source, Step, Sum
from termsieve.tables.labels import Labels, checked_weights
from termsieve.text.documents import Texts


def with_weights(source: Source, weights: object) -> Source:
    """The same documents, each with its entry of one column of weights."""
    if source.is_weighted:
        raise InputError("The corpus has a weight column already. Give either that or sample_weight.")
    if isinstance(source, Memory):
        return Memory(source.texts, _weighted(source.labels, checked_weights(weights, len(source.texts))))
    return _Alongside(source, checked_weights(weights))


class _Alongside(Source):
    """A source that is read in order, beside weights that are all in memory."""

    is_weighted = True

    def __init__(self, source: Source, weights: Array) -> None:
        self._source = source
        self._weights = weights

    def each(self, step: Step[Result]) -> Iterator[Result]:
        start = 0
        for texts, labels in self._source.each(Documents):
            weights = self._weights[start : start + len(texts)]
            start += len(texts)
            if len(weights) == len(texts):
                yield step(texts, _weighted(labels, weights) if len(texts) else labels)
        checked_weights(self._weights, start)

    def text_columns(self) -> tuple[str, ...]:
        return self._source.text_columns()

    def for_several_passes(self) -> Source:
        return with_weights(self._source.for_several_passes(), self._weights)


class Changed(Source):
    """Another source, each of whose batches goes through a function first, wherever it is read."""

    def __init__(self, source: Source, change: Step[Documents]) -> None:
        self._source = source
        self._change = change

    def each(self, step: Step[Result]) -> Iterable[Result]:
        return self._source.each(partial(_after, self._change, step))

    def total(self, step: Step[Sum], overlapping: bool = False) -> Sum:
        return self._source.total(partial(_after, self._change, step), overlapping)


def _after(
    change: Step[Documents], step: Callable[[Texts, Labels | None], Result], texts: Texts, labels: Labels | None
) -> Result:
    return step(*change(texts, labels))


def _weighted(labels: Labels | None, weights: Array) -> Labels:
    if labels is None:
        raise InputError("Weights need labels, but y is None. Pass them, or leave sample_weight out.")
    return replace(labels, weights=weights)
