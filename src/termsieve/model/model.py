"""`Model`: a trained classifier as users ship it. It predicts and explains without scikit-learn."""

from collections.abc import Iterable, Sequence
from dataclasses import fields
from functools import partial
from typing import TYPE_CHECKING, BinaryIO

import numpy as np
from numpy.typing import ArrayLike

from termsieve.base.arrays import Array
from termsieve.base.files import PathLike
from termsieve.base.messages import InputError
from termsieve.base.pickling import State, check_version, public, versioned
from termsieve.base.threads import using_threads
from termsieve.model.data import Label, ModelData, checked_confidence
from termsieve.model.facts import ModelInfo, describe, info_of
from termsieve.model.file import read_model, write_model
from termsieve.model.predictor import PredictedLabels, Predictor, join_arrays, join_labels
from termsieve.sources.inputs import LabelsLike, TextsLike, source_of
from termsieve.sources.source import Source
from termsieve.text.tokenizers import Tokenizer

if TYPE_CHECKING:
    import polars as pl

    from termsieve.model.assessment import Assessment


@public
class Model:
    """A small linear classifier over selected terms. Made by `TermClassifier`, or by `load`.

    Its methods take texts in any form that `TermClassifier.fit` does. For a Dask collection, `predict`,
    `predict_proba` and `decision_function` give a lazy Dask collection.

    Attributes
    ----------
    classes_ : ndarray of shape (classes,)
        The labels, in the order of the columns of `predict_proba`.
    k_ : int
        The number of terms.
    multilabel : bool
        Whether a document gets a set of labels.
    columns : tuple of str
        The text columns that it was trained on, and that it reads from a file. Empty if it was not trained on a table.
    min_confidence : float
        Below this probability the model abstains. It may be set at any time.
    info : dict
        The `version` that wrote it; its `classifier`, `method`, `columns` and `min_confidence`; its numbers of `terms`,
        `classes` and training `documents`; its `cross_validated` scores; and the `precision` that it was set for.
    n_jobs : int
        Threads; -1 is every core.
    """

    def __init__(self, data: ModelData, tokenizer: Tokenizer | None = None) -> None:
        self.data = data
        self.predictor = Predictor(data, tokenizer)
        self.n_jobs: int | None = -1

    def __getstate__(self) -> State:
        data = {field.name: getattr(self.data, field.name) for field in fields(self.data)}
        return versioned(data=data, tokenizer=self.predictor.tokenizer, n_jobs=self.n_jobs)

    def __setstate__(self, state: State) -> None:
        check_version(state, self)
        Model.__init__(self, ModelData(**state["data"]), state["tokenizer"])
        self.n_jobs = state["n_jobs"]

    def __repr__(self) -> str:
        return "<Model: " + "\n ".join(describe(self.info)) + ">"

    @property
    def info(self) -> ModelInfo:
        return info_of(self.data)

    @property
    def classes_(self) -> Array:
        return self.data.classes

    @property
    def k_(self) -> int:
        return len(self.data.terms)

    @property
    def multilabel(self) -> bool:
        return self.data.multilabel

    @property
    def min_confidence(self) -> float:
        return self.data.min_confidence

    @min_confidence.setter
    def min_confidence(self, value: float) -> None:
        self.data.min_confidence = checked_confidence(value)

    @property
    def columns(self) -> tuple[str, ...]:
        return self.data.columns

    @columns.setter
    def columns(self, names: str | Iterable[str]) -> None:
        self.data.columns = (names,) if isinstance(names, str) else tuple(names)

    def predict(self, texts: TextsLike) -> PredictedLabels:
        """One label for each text, of shape (texts,); None where the model abstains.

        A multi-label model gives a list of labels for each text, or an indicator matrix if it was trained on one.
        """
        label = self.predictor.label_of_one(texts)
        if label is not None:
            return label
        with using_threads(self.n_jobs):
            return self._source(texts).label_column(self.predictor.labels, join_labels, self.classes_, self.multilabel)

    def predict_proba(self, texts: TextsLike) -> Array:
        """Calibrated probabilities, of shape (texts, classes). A text with no selected term gets the class priors."""
        predictor = self.predictor
        probabilities = predictor.probabilities_of_one(texts)
        if probabilities is not None:
            return probabilities
        with using_threads(self.n_jobs):
            return self._source(texts).matrix(partial(predictor.for_texts, predictor.probabilities), join_arrays)

    def decision_function(self, texts: TextsLike) -> Array:
        """The linear scores, of shape (texts, classes); for two classes, the second's alone, as in scikit-learn."""
        predictor = self.predictor
        with using_threads(self.n_jobs):
            scores = self._source(texts).matrix(partial(predictor.for_texts, predictor.scores), join_arrays)
        return scores[:, 1] if len(self.classes_) == 2 and not self.multilabel else scores

    def top(self, texts: TextsLike, n: int = 3) -> "pl.DataFrame":
        """Each text's n likeliest labels, whatever `min_confidence` is: `row` from 0, `rank`, `label`, `confidence`."""
        from termsieve.model.frames import top_frame

        with using_threads(self.n_jobs):
            return top_frame(self.predictor, self._source(texts), n)

    def explain(self, text: str, label: Label | None = None) -> "pl.DataFrame":
        """The terms that decided a text's label, strongest first. It has no rows if the text has no selected term.

        The columns are `label`, `term`, `contribution` and `confidence`; a model on wide candidates adds `words`, the
        words of the text that a family such as `refund*` matched. A label's contributions and its intercept
        add up to its score. By default it explains the predicted labels, or the likeliest if there is none.
        """
        from termsieve.model.frames import explanation_frame

        if not isinstance(text, str):
            raise InputError(f"explain takes one text, not {type(text).__name__}. Call it once for each.")
        return explanation_frame(self.predictor, text, label)

    def weights(self) -> "pl.DataFrame":
        """The whole model as a table of `label`, `term` and `weight`, each label's strongest terms first."""
        from termsieve.model.frames import weights_frame

        return weights_frame(self.data)

    def evaluate(
        self, texts: TextsLike, labels: LabelsLike | None = None, *, ids: Iterable[object] | None = None
    ) -> "Assessment":
        """Score the model on labelled texts, and show its errors, under the `ids` of the texts if they are given.

        The result has a `summary`; the tables `by_class`, `by_confidence`, `confusions` and `errors`; and `to_html`.
        """
        from termsieve.model.assessment import assess

        with using_threads(self.n_jobs):
            return assess(self.predictor, self._source(texts, labels), ids)

    def score(
        self, texts: TextsLike, labels: LabelsLike | None = None, sample_weight: ArrayLike | None = None
    ) -> float:
        """The accuracy, with an optional weight for each text.

        An abstention is a miss, and a label set must be wholly right.
        """
        from termsieve.model.assessment import accuracy

        with using_threads(self.n_jobs):
            return accuracy(self.predictor, self._source(texts, labels), sample_weight)

    def get_feature_names_out(self) -> Array:
        """The selected terms, sorted, of shape (k_,)."""
        return np.array(self.data.terms, object)

    def save(self, path: PathLike | BinaryIO) -> None:
        """Write to a path or a binary file. An existing path is replaced only once the new file is complete."""
        write_model(self.data, path)

    def export(
        self,
        path: PathLike,
        *,
        dialect: str | None = None,
        table: str | None = None,
        id_column: str | None = None,
        text_column: str | Sequence[str] | None = None,
        probabilities: bool = False,
    ) -> None:
        """Write one file that runs without termsieve. The ending picks the target: .py, .mjs, .sql or .html.

        The options are for SQL: `dialect` is "duckdb" (the default) or "postgres", and the query reads
        `documents(id, text)` unless they name others. With `probabilities` it gives a row for every label of a text.
        docs/deploying.md describes the targets, and what each refuses.
        """
        from termsieve.export import SqlOptions, export_model

        export_model(self.data, path, SqlOptions(dialect, table, id_column, text_column, probabilities))

    def _source(self, texts: TextsLike, labels: LabelsLike | None = None) -> Source:
        return source_of(texts, labels).for_model(self.data.columns)


def load(path: PathLike | BinaryIO, *, tokenizer: Tokenizer | None = None) -> Model:
    """Open a model file. It holds only data, so opening it runs no code.

    Parameters
    ----------
    path : str, path or binary file
        A file written by `TermClassifier.save` or `termsieve train`.
    tokenizer : callable, optional
        The custom tokenizer that the model was trained with, if it had one.

    Returns
    -------
    Model
        It predicts exactly as the classifier that was saved.
    """
    return Model(read_model(path, tokenizer), tokenizer)
