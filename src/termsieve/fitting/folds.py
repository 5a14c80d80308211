"""Count once, and cut folds on which everything is fitted afresh. Fitting, `compare` and the papers all use these."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Self

import numpy as np
from numpy.typing import DTypeLike

from termsieve.base.arrays import Array, gather_runs
from termsieve.base.messages import InputError
from termsieve.base.sparse import Csr
from termsieve.fitting.counting import count
from termsieve.fitting.counts import TermCounts
from termsieve.learning.learner import Learner
from termsieve.learning.splits import Split
from termsieve.learning.weighting import UnknownWords, inverse_document_frequency, weigh
from termsieve.methods import Method, Training, rank
from termsieve.methods.training import TermTraits
from termsieve.model.predictions import ClassLists, Predictions
from termsieve.model.predictor import has_terms
from termsieve.sources.source import Memory
from termsieve.tables.labels import Labels
from termsieve.text.exclusions import excluded
from termsieve.text.options import TextOptions
from termsieve.text.spellings import with_changes
from termsieve.text.wide import FamilyTree


@dataclass
class Fold:
    """Training and test rows, over just the terms that a fit on the training rows alone would have had."""

    columns: Array  # those terms, as columns of the whole matrix
    train: Csr
    labels: Labels  # of the training rows, over just the classes that they have
    test: Csr
    test_rows: Array  # as rows of the whole matrix
    truth: ClassLists  # of the test rows, over the classes of the whole corpus
    class_numbers: Array  # of the training rows' classes, among those of the whole corpus
    n_classes: int  # of the whole corpus
    traits: TermTraits | None = None  # of the fold's own columns
    test_weights: Array | None = None

    @classmethod
    def of(
        cls,
        matrix: Csr,
        labels: Labels,
        split: Split,
        is_eligible: Callable[[Array, int], Array],
        traits: TermTraits | None,
    ) -> "Fold":
        """One split of a matrix. `is_eligible` masks the terms, given their df in so many training documents."""
        train_rows, test_rows = split
        # Cut-offs come first: the size of the vocabulary and the classes' totals depend on them.
        columns = np.flatnonzero(is_eligible(matrix.column_sizes(train_rows), len(train_rows)))
        if not len(columns):
            raise InputError("No term of the training rows is left after the cut-offs. Lower min_df or raise max_df.")

        train_labels = labels.take(train_rows)
        test_offsets, test_entries = gather_runs(labels.offsets, test_rows)
        return cls(
            columns=columns,
            train=matrix.take(train_rows, columns),
            labels=train_labels,
            test=matrix.take(test_rows, columns),
            test_rows=test_rows,
            truth=ClassLists(test_offsets, labels.codes[test_entries]),
            class_numbers=np.searchsorted(labels.classes, train_labels.classes),
            n_classes=len(labels.classes),
            traits=None if traits is None else traits.take(columns),
            test_weights=None if labels.weights is None else labels.weights[test_rows],
        )

    def training(self, with_sums: bool = True) -> Training:
        """What a method is given."""
        return Training.of(self.train, self.labels, with_sums, self.traits)

    def narrowed(self, columns: Array) -> "Fold":
        """The fold over some of its own columns."""
        train = self.train.take_columns(columns)
        test = self.test.take_columns(columns)
        traits = None if self.traits is None else self.traits.take(columns)
        return replace(self, columns=self.columns[columns], train=train, test=test, traits=traits)

    def weighted(self, weighting: str, dtype: DTypeLike = np.float32, *, unknown_words: bool = False) -> "Fold":
        """The fold with weights in place of counts. The idf is that of the training rows."""
        df = self.train.column_sizes()
        idf = inverse_document_frequency(df, self.train.n_rows)
        unknown = None
        if unknown_words and self.traits is not None:
            unknown = UnknownWords.fit(self.train, self.traits.is_single, df)
        train = weigh(self.train, weighting, idf, dtype, unknown)
        if unknown is not None:
            unknown = unknown.for_new_texts(len(self.labels.classes), self.labels.multilabel)
        test = weigh(self.test, weighting, idf, dtype, unknown)
        return replace(self, train=train, test=test)

    def fit_and_predict(self, learner: Learner) -> Predictions:
        """Fit on the training rows as they are weighted, and answer for the test rows."""
        return self.predictions(learner.fit(self.train, self.labels).scores(self.test))

    def predictions(self, scores: Array) -> Predictions:
        """The record of any classifier's scores, of shape (test rows, classes of the training rows)."""
        if len(self.class_numbers) < self.n_classes:
            all_scores = np.full((len(scores), self.n_classes), -np.inf, scores.dtype)
            all_scores[:, self.class_numbers] = scores
            scores = all_scores
        return Predictions(
            n_classes=self.n_classes,
            given=ClassLists.by_score(scores, self.labels.multilabel),
            has_terms=has_terms(self.test),
            scores=scores,
            truth=self.truth,
            positions=self.test_rows,
            weights=self.test_weights,
        )


@dataclass
class CountedCorpus:
    """The counts of every document over one vocabulary, to be split many times."""

    counts: TermCounts
    matrix: Csr  # (documents, terms)
    labels: Labels
    barred: Array  # a mask of the terms that no fold may have
    traits: TermTraits
    families: FamilyTree | None  # of a wide pool

    @classmethod
    def of(cls, documents: Memory, options: TextOptions) -> Self:
        # A share of all the documents would prune n-grams that pass the cut-off of a fold.
        prune = isinstance(options.min_df, Integral)
        counts = count(documents, options, with_sums=False, keep_rows=True, prune=prune)
        assert counts.rows is not None
        [rows] = counts.rows
        terms = counts.vocabulary
        families = FamilyTree.of(terms) if options.is_wide else None
        return cls(counts, rows.matrix, rows.labels, excluded(terms, options), TermTraits.of(terms, options), families)

    def fold(self, split: Split) -> Fold:
        return Fold.of(self.matrix, self.labels, split, self._is_eligible, self.traits)

    def _is_eligible(self, df: Array, n_docs: int) -> Array:
        is_eligible = self.counts.options.within_cutoffs(df, n_docs) & ~self.barred
        return is_eligible if self.families is None else is_eligible & self.families.useful(df)

    def shown_terms(self, columns: Array) -> list[str]:
        """The terms of some columns, as people wrote them."""
        terms = self.counts.vocabulary.take(columns)
        return with_changes(terms, self.counts.respelt(terms) or {})


def selections(
    data: Training, method: Method, sizes: list[int], earlier: dict[int, Array] | None = None
) -> list[Array]:
    """The method's columns in rank order, for each size. Where its lists are prefixes it ranks only once.

    `earlier` holds, by size, what other calls have ranked of the same data. It gains this call's lists.
    """
    if not method.info.prefixes:
        return [rank(data, method, size).columns for size in sizes]
    boundary = method.info.restarts_above or 0
    ranked = {} if earlier is None else earlier

    def columns_for(size: int) -> Array:
        for longer, columns in ranked.items():
            if longer >= size and (longer > boundary) == (size > boundary):
                return columns[:size]
        ranked[size] = rank(data, method, size).columns
        return ranked[size]

    by_size = {size: columns_for(size) for size in sorted(sizes, reverse=True)}
    return [by_size[size] for size in sizes]
