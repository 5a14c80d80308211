"""Texts to weighted rows over a fixed set of terms."""

from collections.abc import Callable
from functools import cached_property
from typing import TypeVar

import numpy as np
from numpy.typing import DTypeLike

from termsieve.base.arrays import Array
from termsieve.base.messages import Message, holding_messages
from termsieve.base.sparse import Csr
from termsieve.base.threads import parallel_map
from termsieve.learning.weighting import UnknownWords, inverse_document_frequency, weigh
from termsieve.text.analyzer import Analyzer
from termsieve.text.characters import UNSPACED
from termsieve.text.documents import Texts, chunks_of
from termsieve.text.index import Index
from termsieve.text.known_terms import KnownTerms
from termsieve.text.options import TextOptions
from termsieve.text.scan import flags_of
from termsieve.text.strings import Strings
from termsieve.text.wide import is_single

Result = TypeVar("Result")


class Encoder:
    """What a fitted vectorizer does, and the first half of a prediction.

    `terms` are sorted, and `df` gives the number of the `n_docs` training documents that hold each. `unknown_square`
    is that of `UnknownWords`.
    """

    def __init__(
        self, options: TextOptions, terms: Strings, df: Array, n_docs: int, weighting: str, unknown_square: float = 0.0
    ) -> None:
        self.options = options
        self.terms = terms
        self.df = df
        self.n_docs = n_docs
        self.weighting = weighting
        self.unknown_square = unknown_square

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        # What is sent to a Dask worker leaves out the index, which is quicker to build than to send.
        return Encoder, (self.options, self.terms, self.df, self.n_docs, self.weighting, self.unknown_square)

    @cached_property
    def idf(self) -> Array:
        return inverse_document_frequency(self.df, self.n_docs)

    @cached_property
    def _analyzer(self) -> Analyzer:
        """It segments only if that can find a term. Otherwise no answer depends on a segmenter's dictionary."""
        if self.options.is_wide:
            return Analyzer(self.options)
        scripts = flags_of(self.terms, self.options.rules) & UNSPACED
        return Analyzer(self.options, segmenting=bool(scripts.any()))

    @cached_property
    def _index(self) -> Index:
        return Index.of(self.terms)

    @cached_property
    def unknown(self) -> UnknownWords | None:
        if not self.unknown_square or self.options.analyzer != "word":
            return None
        return UnknownWords(is_single(self.terms, self.options), self.unknown_square)

    @property
    def known_wide_terms(self) -> KnownTerms:
        return self._analyzer.known_wide_terms(self._index)

    def count(self, texts: Texts) -> Csr:
        """How often each text holds each term, of shape (texts, terms)."""
        return self._analyzer.count_known(texts, self._index)

    def in_parts(self, texts: Texts, step: Callable[[Csr], Result]) -> list[Result]:
        """The step's results for the weighted rows of consecutive texts. Each thread takes its parts from end to end.

        Only wide terms are cut up: other options stem, segment or call a tokenizer, which is best done for all at once.
        """
        parts = chunks_of(texts, for_every_thread=True) if self.options.is_wide else [texts]
        if len(parts) == 1:
            return [step(self.weigh(self.count(texts)))]
        self.count([])  # builds the tables, which each thread would otherwise do
        held: list[Message] = []

        def work(part: Texts) -> Result:
            with holding_messages() as messages:
                result = step(self.weigh(self.count(part)))
            held.extend(messages)
            return result

        results = parallel_map(work, parts, "Predicting")
        for message in dict.fromkeys(held):
            message.say()
        return results

    def matched_words(self, text: str, terms: list[str]) -> list[list[str]]:
        """For each of some terms, the words of a text that count in it, if it is a family."""
        return self._analyzer.matched_words(text, terms)

    def weigh(self, counts: Csr, dtype: DTypeLike = np.float32) -> Csr:
        """Counts as weights, in the same shape."""
        return weigh(counts, self.weighting, self.idf, dtype, self.unknown)
