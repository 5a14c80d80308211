"""Choosing k: go down a ladder of sizes in every fold, and take the smallest that scores about as well as the best."""

from dataclasses import dataclass, replace
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from termsieve.base.arrays import Array
from termsieve.base.threads import parallel_map
from termsieve.fitting.folds import Fold
from termsieve.fitting.settings import FitSettings
from termsieve.fitting.sizes import Size, number_of_terms
from termsieve.fitting.validation import MANY_CLASSES, CrossValidation
from termsieve.learning.splits import Split
from termsieve.methods import Training
from termsieve.model.predictions import ClassLists, Predictions

_LADDER = [2, 5, *(step * 10**power for power in range(8) for step in (10, 15, 20, 30, 50, 70))]
_FIRST_STAGES = (2, 1, 2)  # sizes that are tried together, since the folds are cut again for each stage
_LATER_STAGES = 6

# The largest size that is tried
_MOST_PAIRWISE = 2_000  # with methods whose time grows with the square of k
_MOST_WEIGHTS = 100_000_000  # terms times classes
_MOST_WIDE = 200_000
_MOST_WIDE_FOR_LABEL_SETS = 20_000
_WIDE_SHARE = 0.6  # of a wide pool: its terms overlap, so the rest adds bytes and hardly any accuracy
_LEAST_WIDE = 2_000  # that share is raised to this, and to so many for each class
_LEAST_WIDE_PER_CLASS = 70


@dataclass
class SizeSearch:
    """The size that was chosen, and how."""

    k: int
    curve: dict[str, Array]  # "k", "score", "std" and "chosen", each of shape (sizes tried,), with k rising
    held_out: Predictions | None  # for a classifier: the answers of every fold at the chosen size


class _Trial(NamedTuple):
    """One size, in one fold."""

    score: float
    predictions: Predictions | None


def choose_k(data: Training, settings: FitSettings) -> SizeSearch | None:
    """The size for "auto" or "auto-rp"; None if no fold can be fitted."""
    validation = CrossValidation.of(data, settings)
    splits = validation.splits()
    n_terms = len(data.table)
    sizes = _sizes_to_try(data, settings, validation.matrix.n_columns)
    tolerance = settings.tolerance if settings.k == "auto" else 0

    scores = np.zeros((0, 0))  # (sizes tried, folds), from the largest size down
    # A classifier needs only the top of the curve. Whoever asks for terms gets all of it.
    stops_early = settings.learner.tuned and settings.k == "auto"
    for n_sizes in chain(_FIRST_STAGES, repeat(_LATER_STAGES)) if stops_early else [len(sizes)]:
        n_before = len(scores)
        folds = _try_sizes(validation, splits, sizes[n_before : n_before + n_sizes])
        if not folds:
            return None
        new_scores = np.array([[trial.score for trial in trials] for trials in folds]).T
        scores = np.vstack([scores, new_scores]) if n_before else new_scores
        means = scores.mean(axis=1)
        chosen = int(np.flatnonzero(means >= means.max() - tolerance)[-1])
        if chosen >= n_before:
            kept = [trials[chosen - n_before].predictions for trials in folds]
        if chosen < len(scores) - 1 or len(scores) == len(sizes):  # the curve has begun to fall, or has ended
            break

    numbers = np.array([number_of_terms(size, n_terms) for size in sizes[: len(scores)]])
    falling = {"k": numbers, "score": means, "std": scores.std(axis=1), "chosen": np.arange(len(scores)) == chosen}
    curve = {name: column[::-1].copy() for name, column in falling.items()}
    answers = [predictions for predictions in kept if predictions is not None]
    return SizeSearch(int(numbers[chosen]), curve, Predictions.concat(answers) if answers else None)


def _sizes_to_try(data: Training, settings: FitSettings, n_shortlisted: int) -> list[Size]:
    """In falling order. Where the folds hold only a shortlist, the first size stands for all the terms."""
    if settings.k == "auto-rp":
        return [tenths / 10 for tenths in range(9, 0, -1)]
    n_terms = len(data.table)
    n_classes = len(data.table.classes)
    limit: float = _MOST_PAIRWISE if settings.method.info.pairwise else _MOST_WEIGHTS / n_classes
    if settings.text.is_wide:
        enough = max(_WIDE_SHARE * n_terms, _LEAST_WIDE, _LEAST_WIDE_PER_CLASS * n_classes)
        limit = min(limit, enough, _MOST_WIDE_FOR_LABEL_SETS if data.table.multilabel else _MOST_WIDE)
    largest = n_terms if n_terms <= limit else max(size for size in _LADDER if size <= limit)
    smaller = [size for size in reversed(_LADDER) if size < min(largest, n_shortlisted)]
    if settings.text.is_wide and settings.learner.tuned and not settings.tolerance:
        # In search of the very best, neighbours differ by less than chance. And a handful of terms can tie with
        # thousands on a few easy texts, only to fail on the next one.
        smaller = [size for size in smaller[1::2] if size >= _LEAST_WIDE]
        if n_classes > MANY_CLASSES and not data.table.multilabel:  # they are short of terms, and each fit is slow
            smaller = []
    return [largest, *smaller]


def _try_sizes(validation: CrossValidation, splits: list[Split], sizes: list[Size]) -> list[list[_Trial]]:
    """For each fold that can be fitted, a trial of each size."""

    def try_in(fold: Fold, selected: list[Array]) -> list[_Trial]:
        def try_columns(columns: Array) -> _Trial:
            predictions = validation.predict(fold.narrowed(columns))
            judged = _labelled_as_often_as_training(predictions, fold) if fold.labels.multilabel else predictions
            score = getattr(judged.tally(), validation.settings.scoring)
            return _Trial(score, predictions if validation.settings.learner.tuned else None)

        return parallel_map(try_columns, selected, "Trying sizes", validation.shares_threads_among_fits)

    return validation.in_each_fold(splits, sizes, try_in)


def _labelled_as_often_as_training(predictions: Predictions, fold: Fold) -> Predictions:
    """Thresholds for label sets come later. Until then, give as many labels a document as the training rows have."""
    scores = predictions.scores
    assert scores is not None
    n_labels = min(len(fold.labels.codes) * len(scores) // len(fold.labels) + 1, scores.size)
    cut = np.partition(scores, -n_labels, axis=None)[-n_labels].clip(-1e30)
    return replace(predictions, given=ClassLists.by_score(scores - cut, multilabel=True))
