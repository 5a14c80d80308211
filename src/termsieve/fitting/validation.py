"""Cross-validation inside a fit: which documents it uses, how they are split, and selecting again in each fold."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import TypeVar

import numpy as np

from termsieve.base.arrays import Array
from termsieve.base.intrinsics import LANES
from termsieve.base.messages import InputError
from termsieve.base.sparse import Csr
from termsieve.base.threads import parallel_map, thread_count
from termsieve.fitting.folds import Fold, selections
from termsieve.fitting.settings import FitSettings
from termsieve.fitting.sizes import Size, number_of_terms
from termsieve.learning.linear import Linear
from termsieve.learning.splits import Split, make_splits, repeat_groups
from termsieve.methods import Training, column_scores
from termsieve.methods.training import TermTraits
from termsieve.model.predictions import Predictions
from termsieve.tables.labels import Labels

Result = TypeVar("Result")

# In entries of the matrix
_WORTH_THREADS = 60_000
_MOST_IN_FOLDS_AT_ONCE = 30_000_000

# Held-out documents after which a plain number of folds stops, since further folds would add little but time
_ENOUGH_HELD_OUT = 3_000
_ENOUGH_WITH_MANY_CLASSES = 1_500
MANY_CLASSES = 300
_ENOUGH_FOR_LABEL_SETS = 20_000  # each label needs its own threshold


@dataclass
class CrossValidation:
    """The documents that a fit is cross-validated on, in memory."""

    matrix: Csr  # (documents, terms); of a corpus beyond memory, a sample or a shortlist
    labels: Labels
    settings: FitSettings
    traits: TermTraits | None
    is_sample: bool
    # By a split's training rows: the lists that `selections` has made in it, which a search asks for stage by stage.
    _ranked: dict[bytes, dict[int, Array]] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, data: Training, settings: FitSettings, k: int = 0) -> "CrossValidation":
        """Read the documents, which for a stream is another pass. A shortlist leaves room for `k` terms."""
        table = data.table
        if isinstance(settings.cv, Integral) and settings.groups is None:
            # A sample is bounded whatever its columns, so it needs no shortlist.
            columns = np.arange(len(table))
            matrix, labels = data.sample(columns, spare_small_classes=False, purpose="cross-validate")
        else:  # the user's own splits and groups speak of every document
            columns, matrix, labels = data.candidates(lambda: column_scores(data, "chi2:combine=max"), k)
        if len(labels.classes) < len(table.classes):  # a sample lacks some, but scores must line up with the model's
            class_numbers = np.searchsorted(table.classes, labels.classes).astype(np.int32)
            labels = replace(labels, classes=table.classes, codes=class_numbers[labels.codes])
        traits = None if data.traits is None else data.traits.take(columns)
        return cls(matrix, labels, settings, traits, is_sample=matrix.n_rows < table.n_docs)

    @classmethod
    def of_every_row(cls, data: Training, settings: FitSettings) -> "CrossValidation":
        """Read all the documents, however many they are."""
        matrix, labels = data.rows.read(np.arange(len(data.table)), sample=None)
        return cls(matrix, labels, settings, data.traits, is_sample=False)

    @property
    def shares_threads_among_fits(self) -> bool:
        """A fit to few classes takes one thread, so then several can run at once."""
        return len(self.matrix.data) >= _WORTH_THREADS and len(self.labels.classes) <= LANES

    def splits(self, enough: float | None = None) -> list[Split]:
        """The splits. A plain number of folds stops once `enough` documents have been held out."""
        settings = self.settings
        copies = repeat_groups(self.matrix)
        splits = make_splits(settings.cv, self.labels, copies, settings.groups, random_state=settings.random_state)
        if not isinstance(settings.cv, Integral):
            return splits
        if enough is None:
            enough = self._usually_enough()
        n_held_out = np.cumsum([len(test_rows) for _, test_rows in splits])
        return splits[: np.searchsorted(n_held_out, enough) + 1]

    def in_each_fold(
        self, splits: list[Split], sizes: list[Size], step: Callable[[Fold, list[Array]], Result]
    ) -> list[Result]:
        """Select again in each fold, and call `step` with the fold's own columns for each size.

        A fold with one class or with no terms says nothing, and is left out.
        """
        method = self.settings.method.seeded(self.settings.random_state)

        def run(split: Split) -> list[Result]:
            try:
                fold = Fold.of(self.matrix, self.labels, split, self._is_eligible, self.traits)
                data = fold.training(method.needs_counts)
                data.check_classes()
            except InputError:
                return []
            n_terms = len(fold.columns)
            numbers = [number_of_terms(size, n_terms) for size in sizes]
            # All the terms need no ranking, unless the method would drop some.
            to_rank = [number for number in numbers if number < n_terms or method.info.own_size]
            earlier = self._ranked.setdefault(split[0].tobytes(), {})
            ranked = dict(zip(to_rank, selections(data, method, to_rank, earlier), strict=True))
            selected = [data.with_included(ranked.get(number, np.arange(n_terms)), number) for number in numbers]
            return [step(fold, selected)]

        n_entries = len(self.matrix.data)
        fit_in_memory = n_entries * min(thread_count(), len(splits)) < _MOST_IN_FOLDS_AT_ONCE
        # A user's function need not be thread-safe.
        together = n_entries >= _WORTH_THREADS and fit_in_memory and method.is_built_in
        return [result for results in parallel_map(run, splits, "Cross-validating", together) for result in results]

    def fit(self, fold: Fold) -> tuple[Fold, Linear]:
        """A fold of counts with its rows weighted, and a quick fit on it."""
        learner = self.settings.learner
        weighted = fold.weighted(self.settings.weighting, unknown_words=learner.tuned)
        return weighted, learner.roughly().fit(weighted.train, weighted.labels)

    def predict(self, fold: Fold) -> Predictions:
        """A quick fit on a fold of counts, and its answers for the test rows."""
        weighted, linear = self.fit(fold)
        predictions = weighted.predictions(linear.scores(weighted.test))
        return replace(predictions, positions=None) if self.is_sample else predictions

    def held_out(self, k: int, enough: float | None = None) -> Predictions | None:
        """The answers for the test rows of every fold, each on the fold's own k terms. None if there is no fold."""
        splits = self.splits(enough)
        parts = self.in_each_fold(splits, [k], lambda fold, selected: self.predict(fold.narrowed(selected[0])))
        return Predictions.concat(parts) if parts else None

    def _usually_enough(self) -> int:
        if self.labels.multilabel:
            return _ENOUGH_FOR_LABEL_SETS
        return _ENOUGH_WITH_MANY_CLASSES if len(self.labels.classes) > MANY_CLASSES else _ENOUGH_HELD_OUT

    def _is_eligible(self, df: Array, n_docs: int) -> Array:
        """A family or a pair needs two documents, which must not include the one that it is then tested on."""
        if self.traits is None:
            return df > 0
        needs_one = self.traits.is_word
        if self.traits.is_included is not None:
            needs_one = needs_one | self.traits.is_included
        return df > np.where(needs_one, 0, 1)
