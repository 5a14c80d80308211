"""The one step that memory, streams and clusters all take: count a batch, and add the counts."""

from functools import partial
from numbers import Integral
from typing import Any

import numpy as np

from termsieve.base.memory import VocabularyTooLarge
from termsieve.base.threads import using_threads
from termsieve.fitting.counts import BatchRows, TermCounts
from termsieve.sources.inputs import LabelsLike, TextsLike, source_of
from termsieve.sources.source import Memory, Source
from termsieve.tables.labels import Labels
from termsieve.tables.table import Table, one_class
from termsieve.text.analyzer import Analyzer
from termsieve.text.documents import Texts
from termsieve.text.options import TextOptions
from termsieve.text.pruning import FrequentHashes, HashedDf
from termsieve.text.spellings import Spellings


def count_terms(
    texts: TextsLike,
    labels: LabelsLike | None = None,
    *,
    keep_rows: bool = False,
    n_jobs: int | None = -1,
    **text_options: Any,
) -> TermCounts:
    """Count terms by class, to add to other counts or to select from later.

    Parameters
    ----------
    texts, labels
        As for `TermVectorizer.fit`.
    keep_rows : bool, default False
        Also keep each document's counts, which `sieve`, mRMR, FCBF and `k="auto"` need. Memory then grows with the
        corpus, not only with its vocabulary.
    n_jobs : int, default -1
        Threads; -1 is every core.
    **text_options
        As for `TermVectorizer`, but `candidates` is "words" unless it is set to "wide".
        Cut-offs and `exclude` apply later, to the sum. `word_rules=1` counts as release
        0.1.0 did, to add to counts that it stored.

    Examples
    --------
    >>> import termsieve as ts
    >>> ts.count_terms(["red fish"], ["a"]) + ts.count_terms(["blue fish"], ["b"])
    <TermCounts of 2 documents, 3 terms and 2 classes>
    """
    with using_threads(n_jobs):
        return count(source_of(texts, labels), TextOptions(**text_options), with_sums=True, keep_rows=keep_rows)


def count(source: Source, options: TextOptions, *, with_sums: bool, keep_rows: bool, prune: bool = False) -> TermCounts:
    """Count a whole source.

    `with_sums` counts occurrences as well as documents. `prune` leaves out word n-grams that miss `min_df`, at one
    more pass over a source of several batches, and wide terms that could never be selected. Such counts must not be
    added to others.
    """
    is_one_batch = isinstance(source, Memory)
    try:
        frequent = None
        if prune and can_prune(options) and not is_one_batch:
            frequent = _frequent_ngrams(source, options)
        step = partial(
            count_batch,
            options=options,
            with_sums=with_sums,
            keep_rows=keep_rows,
            whole_corpus=prune and is_one_batch,
            frequent=frequent,
        )
        # Other terms take several times the memory, and a user's tokenizer need not be thread-safe.
        return source.total(step, overlapping=options.single_words and options.tokenizer is None)
    except VocabularyTooLarge as error:
        raise VocabularyTooLarge(f"{error} {_ways_to_shrink(options, prune)}") from None


def count_batch(
    texts: Texts,
    labels: Labels | None,
    options: TextOptions,
    *,
    with_sums: bool = False,
    keep_rows: bool = False,
    whole_corpus: bool = False,
    frequent: FrequentHashes | None = None,
) -> TermCounts:
    """One batch's counts, of the `frequent` terms alone if those are given. `whole_corpus` is for `Analyzer.count`."""
    analyzer = Analyzer(options)
    spellings = Spellings()
    vocabulary, matrix = analyzer.count(analyzer.words(texts, spellings), whole_corpus=whole_corpus)
    if frequent is not None:
        kept = np.flatnonzero(frequent.may_hold(vocabulary))
        vocabulary = vocabulary.take(kept)
        matrix = matrix.take_columns(kept)
    rows = BatchRows(vocabulary, matrix, one_class(matrix.n_rows) if labels is None else labels)
    table = Table.of(matrix, rows.labels, with_sums)
    kept_rows = [rows] if keep_rows else None
    return TermCounts(options, vocabulary, table, labels is not None, spellings, kept_rows)


def can_prune(options: TextOptions) -> bool:
    """Whether `min_df` can rule out n-grams before they are stored."""
    is_share = not isinstance(options.min_df, Integral)
    drops_rare_terms = options.min_df > (0 if is_share else 1)
    return options.analyzer == "word" and options.ngram_range[1] > 1 and drops_rare_terms


def _frequent_ngrams(source: Source, options: TextOptions) -> FrequentHashes:
    totals = source.total(partial(_hashed_df, Analyzer(options)))
    return FrequentHashes(totals, options.least_df(totals.n_docs))


def _hashed_df(analyzer: Analyzer, texts: Texts, labels: Labels | None) -> HashedDf:
    vocabulary, matrix = analyzer.count(analyzer.words(texts))
    return HashedDf.of(vocabulary, matrix.column_sizes(), matrix.n_rows)


def _ways_to_shrink(options: TextOptions, may_prune: bool) -> str:
    """Advice that helps under these options. `min_df` drops a word, or a run of characters, only after counting."""
    ways = []
    if options.ngram_range[1] > 1:
        if may_prune and options.analyzer == "word":
            ways.append("raise min_df (--min-df), which drops rare n-grams before they are stored")
        ways.append("use shorter n-grams")
    if not {"numbers", "links"} <= set(options.clean):
        ways.append("clean out numbers and links (--clean numbers,links)")
    ways.append("count fewer documents")
    return f"To shrink it, {'; or '.join(ways)}."
