"""`TermVectorizer`: text in, a sparse matrix of the selected terms out."""

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from sklearn.base import TransformerMixin

from termsieve.base.arrays import Array
from termsieve.base.memory import pieces_of, pour, return_freed_memory
from termsieve.base.messages import check_choice
from termsieve.base.pickling import State, public
from termsieve.base.sparse import Csr
from termsieve.base.threads import using_threads
from termsieve.estimators.text_estimator import TextEstimator, documents_of
from termsieve.fitting import states
from termsieve.fitting.counts import TermCounts
from termsieve.fitting.pipeline import fit_matrix, fit_terms
from termsieve.fitting.selection import Selection
from termsieve.fitting.settings import FitSettings
from termsieve.fitting.sizes import Size
from termsieve.learning.splits import Folds, Seed
from termsieve.learning.weighting import WEIGHTINGS
from termsieve.methods.registry import MethodLike
from termsieve.model.encoder import Encoder
from termsieve.sources.inputs import LabelsLike, TextsLike, WeightsLike, is_dask, source_of
from termsieve.sources.source import Source
from termsieve.text.cleanup import CleanOption
from termsieve.text.options import ExcludeOption
from termsieve.text.tokenizers import Tokenizer

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix


@public
class TermVectorizer(TransformerMixin, TextEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Turn texts into a sparse matrix of the terms that best separate the classes.

    Parameters
    ----------
    method : str, Method, callable or selector, default "sieve"
        A name from `termsieve methods`, a configured `Method`, a function of a `Contingency`, a function of `(X, y)`
        such as `f_classif`, or a scikit-learn selector such as `RFE(LinearSVC())`.
    k : int, float or str, default 1000
        The most terms to keep: a count, a share of the vocabulary in (0, 1], or "all", which needs no labels.
        "auto" is the smallest size whose cross-validated score is within `tolerance` of the best; "auto-rp" is the
        best of 10% to 90%.
    candidates : {"auto", "words", "wide"}, default "auto"
        What may be picked. "wide" is words, punctuation, word families such as `refund*` and `*ing`, and adjacent
        pairs; in scripts without spaces, substrings. "auto" is wide for `sieve`, unless k is "all" or you chose an
        analyzer, n-grams, stems or a tokenizer.
    ngram_range : (int, int), optional
        The shortest and the longest n-gram. By default (1, 1) for words and (1, 5) for characters.
    analyzer : {"word", "char", "char_wb"}, default "word"
        Whether n-grams are of words, of characters, or of characters inside words.
    min_df, max_df : int or float, default 1 and 1.0
        Drop terms in fewer or in more documents than this: a count, or a share.
    lowercase : bool, default True
        Fold case.
    stop_words : str or list of str, optional
        A built-in list of function words, such as "english", or your own. N-grams do not bridge them.
    stem : str or bool, optional
        A Snowball language such as "german", or "porter". True is "english".
    exclude : list of str or re.Pattern, optional
        Words, phrases and patterns (`win*`, `/[0-9]+/`) that no selected term may hold.
    include : list of str or re.Pattern, optional
        Words, pairs and families (`refund*`) that are selected whatever the method and the cut-offs say. They count
        towards k. Any other pattern stands for the words that it matches.
    clean : str, list of str or bool, optional
        Clean-up steps for raw text, such as "html" or "links"; True is all of them.
    tokenizer : callable, optional
        Your own function from a normalised text to its words.
    weighting : {"sublinear", "tfidf", "count", "binary"}, default "sublinear"
        The values of the matrix. The first two are TF-IDF, with rows of unit length over the selected terms.
    cv : int, splitter or iterable, default 5
        The folds for an automatic k. A number gives stratified folds that keep repeated texts together.
    tolerance : float, default 0.01
        How far below the best score "auto" may settle.
    scoring : {"macro_f1", "micro_f1", "accuracy"}, default "macro_f1"
        The score for an automatic k.
    random_state : int, default 0
        Shuffles the folds.
    n_jobs : int, default -1
        Threads; -1 is every core.

    Attributes
    ----------
    terms_ : polars.DataFrame
        The term table, in rank order.
    k_ : int
        The number of terms kept.
    curve_ : polars.DataFrame or None
        With an automatic k, the cross-validated score of each size.
    displaced_ : polars.DataFrame or None
        With FCBF, each dropped term and the kept term that displaced it.
    counts_ : TermCounts
        After `partial_fit`, the counts so far.

    Examples
    --------
    >>> import termsieve as ts
    >>> texts = ["cheap pills", "cheap watches", "lunch today", "see you at lunch"]
    >>> vectorizer = ts.TermVectorizer("efs", k=2).fit(texts, ["spam", "spam", "ham", "ham"])
    >>> vectorizer.get_feature_names_out().tolist()
    ['cheap', 'lunch']
    """

    _encoder: Encoder | None = None
    _LEARNED = (*TextEstimator._LEARNED, "_encoder")

    def __init__(
        self,
        method: MethodLike = "sieve",
        k: Size = 1000,
        *,
        candidates: str = "auto",
        ngram_range: tuple[int, int] | None = None,
        analyzer: str = "word",
        min_df: float = 1,
        max_df: float = 1.0,
        lowercase: bool = True,
        stop_words: str | Iterable[str] | None = None,
        stem: str | bool | None = None,
        exclude: ExcludeOption = None,
        include: ExcludeOption = None,
        clean: CleanOption = None,
        tokenizer: Tokenizer | None = None,
        weighting: str = "sublinear",
        cv: Folds = 5,
        tolerance: float = 0.01,
        scoring: str = "macro_f1",
        random_state: Seed = 0,
        n_jobs: int | None = -1,
    ) -> None:
        self.method = method
        self.k = k
        self.candidates = candidates
        self.ngram_range = ngram_range
        self.analyzer = analyzer
        self.min_df = min_df
        self.max_df = max_df
        self.lowercase = lowercase
        self.stop_words = stop_words
        self.stem = stem
        self.exclude = exclude
        self.include = include
        self.clean = clean
        self.tokenizer = tokenizer
        self.weighting = weighting
        self.cv = cv
        self.tolerance = tolerance
        self.scoring = scoring
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit_transform(
        self,
        X: TextsLike | TermCounts,
        y: LabelsLike | None = None,
        groups: Iterable[object] | None = None,
        sample_weight: WeightsLike | None = None,
    ) -> "csr_matrix":
        """`fit` and `transform`, counting only once."""
        if not isinstance(X, TermCounts) and is_dask(X):  # its rows stay on the workers
            return self.fit(X, y, groups, sample_weight).transform(X)
        documents = documents_of(X, y, sample_weight)
        with using_threads(self.n_jobs):
            selection, counts = fit_matrix(documents, self._settings(documents, groups))
            self._keep(selection)
            self._forget_batches()
            del selection  # the whole vocabulary and its rows, which can be far larger than the result
            return_freed_memory(self.k_)
            batches = [counts]
            del counts
            return _weighted_matrix(self._fitted_encoder(), batches)

    def transform(self, X: TextsLike) -> "csr_matrix":
        """The SciPy CSR matrix of shape (documents, k_). For Dask input, a Dask array of such blocks."""
        encoder = self._fitted_encoder()
        with using_threads(self.n_jobs):
            return source_of(X).matrix(encoder.count, partial(_weighted_matrix, encoder))

    @property
    def vocabulary_(self) -> dict[str, int]:
        """Each selected term's column."""
        return {term: column for column, term in enumerate(self.get_feature_names_out())}

    @property
    def idf_(self) -> Array:
        """Each column's inverse document frequency, of shape (k_,)."""
        return self._fitted_encoder().idf.copy()

    def __getstate__(self) -> State:
        encoding = None
        if self._encoder is not None:
            encoding = {"options": states.of_options(self._encoder.options), "weighting": self._encoder.weighting}
        return super().__getstate__() | {"encoding": encoding}

    def __setstate__(self, state: State) -> None:
        super().__setstate__(state)
        if self._terms is not None:
            encoding = state["encoding"]
            self._encoder = self._terms.encoder(states.to_options(encoding["options"]), encoding["weighting"])

    def _settings(self, documents: Source | TermCounts | None, groups: Iterable[object] | None = None) -> FitSettings:
        # This weighting is only that of the output. Sizes are judged under the default one.
        check_choice("weighting", self.weighting, WEIGHTINGS)
        return super()._settings(documents, groups)

    def _candidates(self) -> str:
        return "words" if self.candidates == "auto" and self.k == "all" else self.candidates

    def _learn(self, documents: Source | TermCounts, settings: FitSettings) -> None:
        self._keep(fit_terms(documents, settings))

    def _keep(self, selection: Selection) -> None:
        self._terms = selection.terms
        self._encoder = selection.terms.encoder(selection.pool.options, self.weighting)

    def _fitted_encoder(self) -> Encoder:
        self._finish_fit()
        assert self._encoder is not None
        return self._encoder


def _weighted_matrix(encoder: Encoder, batches: list[Csr]) -> "csr_matrix":
    """It empties `batches`, so that their memory can go."""
    counts = Csr.stack(batches)
    batches.clear()
    if encoder.weighting == "count":
        pieces = pieces_of(counts.data)
        counts = counts.with_data(np.empty(len(counts.data), np.int64))
        pour(pieces, counts.data)
        return counts.to_scipy()
    return encoder.weigh(counts, np.int64 if encoder.weighting == "binary" else np.float64).to_scipy()
