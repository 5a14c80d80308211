"""Applying a model's data to one batch: texts to rows, to scores, to probabilities, to labels."""

from collections.abc import Callable
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np

from termsieve.base.arrays import Array, offsets_of, run_numbers, slices
from termsieve.base.sparse import Csr
from termsieve.base.threads import parallel_map
from termsieve.learning.calibration import Calibration
from termsieve.learning.linear import Scorer
from termsieve.model.data import Label, ModelData
from termsieve.model.encoder import Encoder
from termsieve.model.one_text import OneTextScorer, is_one_short_text
from termsieve.model.predictions import ClassLists, Predictions
from termsieve.text.documents import Texts
from termsieve.text.options import TextOptions
from termsieve.text.strings import Strings
from termsieve.text.tokenizers import Tokenizer

Result = TypeVar("Result")
# One label or None for each text, an indicator matrix, or a list of labels for each text.
PredictedLabels: TypeAlias = Array | list[list[Label]]

_CELLS_AT_ONCE = 1 << 17  # documents times classes; bounds the memory of a batch's scores


class Contributions(NamedTuple):
    """Pair i, of a document and a class, has the entries `offsets[i]:offsets[i + 1]`, the largest amount first."""

    offsets: Array
    terms: Array  # numbers of the model's terms
    amounts: Array  # what each adds to the class's score


class Predictor:
    """Holds the index and the weights in the form that the kernels read. Threads may share it."""

    def __init__(self, data: ModelData, tokenizer: Tokenizer | None) -> None:
        self.data = data
        self.tokenizer = tokenizer
        options = TextOptions(**data.text, tokenizer=tokenizer)
        terms = Strings.of(data.terms)
        self.encoder = Encoder(options, terms, data.df, data.n_docs, data.weighting, data.unknown_square)
        self._calibration = _calibration_of(data)

    def __reduce__(self) -> tuple[type, tuple[ModelData, Tokenizer | None]]:
        return Predictor, (self.data, self.tokenizer)

    @cached_property
    def _scorer(self) -> Scorer:
        return Scorer(self.data.levels, self.data.step, self.data.intercepts)

    @cached_property
    def _one_text(self) -> OneTextScorer | None:
        return OneTextScorer.of(self.encoder, self._scorer, self._commonest_class)

    def label_of_one(self, texts: object) -> Array | None:
        """`labels` for a list of one text that `OneTextScorer` takes, if the model never abstains. Otherwise None."""
        data = self.data
        if not is_one_short_text(texts) or data.multilabel or data.min_confidence or self._one_text is None:
            return None
        best = self._one_text.best_class(texts[0])
        return None if best is None else data.classes[best : best + 1].copy()

    def probabilities_of_one(self, texts: object) -> Array | None:
        """The same for `probabilities`."""
        if not is_one_short_text(texts) or self._one_text is None:
            return None
        scored = self._one_text.scores(texts[0])
        if scored is None:
            return None
        scores, has_any_term = scored
        return _calibrated(self.data, self._calibration, scores[:, : len(self.data.classes)], has_any_term)

    def rows(self, texts: Texts) -> Csr:
        """The weighted matrix, of shape (texts, terms)."""
        return Csr.stack(self.encoder.in_parts(texts, lambda rows: rows))

    def for_texts(self, step: Callable[[Csr], Array], texts: Texts) -> Array:
        """What a step such as `scores` gives for the texts' rows, without ever holding all the rows."""
        return join_arrays(self.encoder.in_parts(texts, step))

    def scores(self, rows: Csr) -> Array:
        """The linear scores, of shape (documents, classes)."""
        return join_arrays(self._in_parts(rows, lambda part: self._scorer.scores(part).astype(float)))

    def probabilities(self, rows: Csr) -> Array:
        """The calibrated probabilities, of shape (documents, classes)."""
        return join_arrays(self._in_parts(rows, self._probabilities))

    def predictions(self, rows: Csr) -> Predictions:
        """The decisions, from which labels, explanations and assessments are all made."""
        parts = self._in_parts(rows, lambda part: decide(self.data, self._scorer.scores(part), has_terms(part)))
        return Predictions.concat(parts)

    def labels(self, texts: Texts) -> PredictedLabels:
        """The labels, in the form in which the training labels came."""
        data = self.data
        if not data.multilabel and not data.min_confidence:  # every text gets a label, however unsure
            return data.classes[self.for_texts(self._likeliest, texts)]
        given = Predictions.concat(self.encoder.in_parts(texts, self.predictions)).given
        if data.indicator:
            return given.indicator(len(data.classes)).astype(np.int64)
        if data.multilabel:
            names = data.classes[given.codes].tolist()
            return [names[start:end] for start, end in pairwise(given.offsets.tolist())]
        labels = np.full(len(given), None)
        labels[given.documents] = data.classes[given.codes]
        return labels

    def contributions(self, rows: Csr, documents: Array, codes: Array) -> Contributions:
        """What each term of the document `documents[i]` adds to its score for the class `codes[i]`."""
        taken = rows.take_rows(documents)
        pairs = run_numbers(taken.indptr)
        weights = self.data.levels[taken.indices, codes[pairs]] * np.float32(self.data.step)
        amounts = taken.data.astype(float) * weights
        order = np.lexsort((taken.indices, -amounts, pairs))
        return Contributions(taken.indptr, taken.indices[order], amounts[order])

    def _likeliest(self, rows: Csr) -> Array:
        """Each row's likeliest class number. Calibration keeps the order of the scores, so it is not needed."""
        return join_arrays(self._in_parts(rows, lambda part: self._scorer.best_classes(part, self._commonest_class)))

    @cached_property
    def _commonest_class(self) -> int:
        return int(self.data.class_sizes.argmax())

    def _probabilities(self, rows: Csr) -> Array:
        return _calibrated(self.data, self._calibration, self._scorer.scores(rows), has_terms(rows))

    def _in_parts(self, rows: Csr, step: Callable[[Csr], Result]) -> list[Result]:
        n_rows = max(_CELLS_AT_ONCE // len(self.data.classes), 1)
        if rows.n_rows <= n_rows:
            return [step(rows)]
        return parallel_map(lambda part: step(rows.slice_rows(part)), slices(rows.n_rows, n_rows), "Predicting")


def decide(data: ModelData, scores: Array, has_terms: Array) -> Predictions:
    """The decisions that follow from scores of shape (documents, classes), under a model's calibration."""
    n_classes = len(data.classes)
    probabilities = _calibrated(data, _calibration_of(data), scores, has_terms)
    confidence = probabilities.max(axis=1)
    if data.thresholds is None:
        is_sure = confidence >= data.min_confidence
        given = ClassLists(offsets_of(is_sure), probabilities.argmax(axis=1)[is_sure])
        return Predictions(n_classes, given, has_terms, confidence[is_sure], confidence)

    is_given = probabilities >= np.maximum(data.thresholds, data.min_confidence)
    is_given[~has_terms] = False
    documents, codes = is_given.nonzero()
    likeliest_first = np.lexsort((-probabilities[documents, codes], documents))
    given = ClassLists(offsets_of(is_given.sum(axis=1)), codes[likeliest_first])
    return Predictions(n_classes, given, has_terms, probabilities[documents, given.codes], confidence)


def _calibration_of(data: ModelData) -> Calibration:
    return Calibration(data.scale, data.offsets, data.thresholds, data.best_score_curve)


def _calibrated(data: ModelData, calibration: Calibration, scores: Array, has_terms: Array) -> Array:
    probabilities = calibration.probabilities(scores)
    if np.count_nonzero(has_terms) < len(has_terms):
        probabilities[~has_terms] = data.priors
    return probabilities


def has_terms(rows: Csr) -> Array:
    """A mask of the rows that are not empty."""
    return rows.indptr[1:] > rows.indptr[:-1]


def join_arrays(parts: list[Array]) -> Array:
    """The parts end to end. A single part is not copied."""
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def join_labels(parts: list[PredictedLabels]) -> PredictedLabels:
    """The labels of several batches, end to end."""
    if len(parts) == 1:
        return parts[0]
    if isinstance(parts[0], list):
        return [labels for part in parts for labels in part]
    return np.concatenate(parts)
