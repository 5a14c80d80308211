"""From texts to counts. Training, prediction and a reloaded model all come through here."""

import math
from collections.abc import Iterable
from functools import cached_property, partial
from itertools import pairwise
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from termsieve.base.arrays import Array, offsets_of, positions_in
from termsieve.base.limits import MAX_TOKEN_BYTES
from termsieve.base.memory import return_freed_memory
from termsieve.base.messages import InputError, warn
from termsieve.base.sparse import Csr
from termsieve.base.threads import using_threads
from termsieve.text.characters import RESPELT, UNSPACED
from termsieve.text.cleanup import clean_texts
from termsieve.text.documents import Texts, as_list, chunks_of, pack
from termsieve.text.families import UNIT, roles_of
from termsieve.text.index import Index
from termsieve.text.known_terms import KnownTerms
from termsieve.text.ngrams import ngrams
from termsieve.text.options import TextOptions
from termsieve.text.pieces import words_of_pieces
from termsieve.text.scan import flags_of, longest_span, scan
from termsieve.text.sequences import REMOVED, Chunk, Sequences, Terms, count_rows
from termsieve.text.spellings import Spellings
from termsieve.text.stemming import stems_of
from termsieve.text.strings import Spans, Strings
from termsieve.text.wide_counts import count_wide
from termsieve.text.wide_rules import families_of
from termsieve.text.word_ngrams import count_word_ngrams, sort_like_their_words

_FEW_TEXTS = 16
_FEW_CHARACTERS = 4_000  # beyond ASCII, where they have to be normalised
_FEW_ASCII_CHARACTERS = 50_000

_known_terms: WeakKeyDictionary[Index, KnownTerms] = WeakKeyDictionary()


class Counts(NamedTuple):
    """A matrix of counts of shape (documents, terms), with its sorted vocabulary."""

    vocabulary: Strings
    matrix: Csr


class Analyzer:
    """Applies the text options. It keeps nothing between calls, so threads may share it.

    Without `segmenting`, a run of a script that has no spaces is one word.
    """

    def __init__(self, options: TextOptions, segmenting: bool = True) -> None:
        self.options = options
        self.segmenting = segmenting
        changes_words = options.tokenizer or options.stem or options.clean
        self._ascii_pieces_are_terms = options.single_words and not changes_words

    def __reduce__(self) -> tuple[type["Analyzer"], tuple[TextOptions, bool]]:
        return Analyzer, (self.options, self.segmenting)

    def words(self, texts: Texts, spellings: Spellings | None = None) -> Sequences:
        """The documents' words, stopped and stemmed. How they were written is added to `spellings`."""
        if self.options.tokenizer is None and self.options.analyzer == "word":
            words = self._split_by_rules(texts, spellings)
        else:
            words = self._split_by_function(texts)
        if self.options.analyzer == "word":  # character n-grams stay short however long the word is
            words = _without_overlong(words)
        if self.options.stop_words:
            is_listed = self._stop_index.find(words.vocabulary.spans()) >= 0
            words = _without(words, is_listed & ~self._is_unit(words))  # a unit may be part of a longer word
        if self.options.stem:
            words = self._stemmed(words, self.options.stem, spellings)
        return words

    def count(self, words: Sequences, *, whole_corpus: bool = False) -> Counts:
        """Count every term. It uses up `words`.

        With `whole_corpus` the counts will not be added to others, so n-grams too rare for `min_df`, and wide terms
        that could never be selected, may be left out.
        """
        options = self.options
        if options.is_wide:
            return Counts(*count_wide(words, whole_corpus))
        if options.single_words:
            return _counted(words.sorted())
        lengths = self._lengths(words)
        if lengths is not None and sort_like_their_words(words):
            least = math.ceil(options.least_df(len(lengths))) if whole_corpus else 1
            counts = Counts(*count_word_ngrams(words, options.ngram_range, least))
        else:
            counts = _counted(Sequences.collect_sorted(words.chunks, partial(self._ngrams, words)))
        counts.matrix.lengths = lengths
        return_freed_memory(len(counts.vocabulary))
        return counts

    def count_known(self, texts: Texts, known: Index) -> Csr:
        """Count the terms of a fixed vocabulary, into a matrix of shape (texts, known).

        The index must not grow afterwards, since what is worked out from it is kept.
        """
        if self.options.is_wide:
            return self._count_known_wide(texts, known)
        if self._ascii_pieces_are_terms and isinstance(texts, list) and all(map(str.isascii, texts)):
            return count_rows(chunks_of(texts), partial(self._known_ascii_words, known), len(known))
        words = self.words(texts)
        lengths = self._lengths(words)
        if self.options.single_words:
            columns = known.find(words.vocabulary.spans())
            matrix = words.renumber(known.strings, columns).count()
        else:
            matrix = count_rows(words.chunks, partial(self._known_ngrams, known, words), len(known))
        matrix.lengths = lengths
        return matrix

    def known_wide_terms(self, index: Index) -> KnownTerms:
        """The tables for a fixed wide vocabulary, which are kept as long as its index is."""
        known = _known_terms.get(index)
        if known is None:
            known = KnownTerms(index.strings, self.options.rules)
            _known_terms[index] = known
        return known

    def tokens(self, texts: Texts) -> list[list[str]]:
        """Each text's words in order, stopped and stemmed. For wide terms, also its punctuation and whole runs."""
        words = self.words(texts)
        names = words.vocabulary.tolist()
        is_unit = self._is_unit(words).tolist()
        documents = []
        for chunk in words.chunks:
            ids, offsets = words.expand(chunk)
            for start, end in pairwise(offsets.tolist()):
                documents.append(_named(ids[start:end].tolist(), names, is_unit))
        return documents

    def matched_words(self, text: str, terms: list[str]) -> list[list[str]]:
        """For each wide term, the distinct words of a text that count in it if it is a family, in their order."""
        matched: dict[str, list[str]] = {term: [] for term in terms}
        if self.options.is_wide:
            for token in dict.fromkeys(self.tokens([text])[0]):
                for family in matched.keys() & families_of(token):
                    matched[family].append(token)
        return [matched[term] for term in terms]

    def _lengths(self, words: Sequences) -> Array | None:
        return words.lengths() if self.options.analyzer == "word" else None

    def _is_unit(self, words: Sequences) -> Array:
        if self.options.is_wide:
            return roles_of(words.vocabulary.spans()) == UNIT
        return np.zeros(len(words.vocabulary), bool)

    def _known_ascii_words(self, known: Index, texts: Texts) -> Terms:
        """Every piece is a word as it stands, so there is no need to gather the distinct ones first."""
        words, offsets = self._scan(texts)
        lengths = (offsets[1:] - offsets[:-1]).astype(np.int32)
        if self.options.stop_words or len(words.data) > MAX_TOKEN_BYTES:
            is_removed = words.ends - words.starts > MAX_TOKEN_BYTES
            if self.options.stop_words:
                is_removed |= self._stop_index.find(words) >= 0
            lengths -= np.diff(np.searchsorted(np.flatnonzero(is_removed), offsets))
        return Terms(known.find(words), offsets, lengths)

    def _known_ngrams(self, known: Index, words: Sequences, chunk: Chunk) -> Terms:
        spans, offsets = self._ngrams(words, chunk)
        return Terms(known.find(spans), offsets)

    def _count_known_wide(self, texts: Texts, index: Index) -> Csr:
        known = self.known_wide_terms(index)
        if isinstance(texts, list) and len(texts) <= _FEW_TEXTS and not self.options.stop_words:
            scanned = self._scan_few(texts)
            if scanned and not _has_overlong(scanned[0]):
                return known.count_few(*scanned)
        return known.count(self.words(texts))

    def _scan_few(self, texts: list[str]) -> tuple[Spans, Array] | None:
        """The wide tokens of texts that are normalised whole, if they are so short that this is the quicker way."""
        options = self.options
        n_characters = sum(map(len, texts))
        if n_characters > _FEW_ASCII_CHARACTERS:
            return None
        if options.clean:
            texts = as_list(clean_texts(texts, options.clean))
        if all(map(str.isascii, texts)):
            return self._scan(texts)
        if n_characters > _FEW_CHARACTERS:
            return None
        rules = options.rules
        if options.lowercase:  # ASCII first, as in a batch: a capital I may take a dot that a small one does not
            texts = [text.encode(errors="replace").lower().decode() for text in texts]
        normal = [rules.separate(rules.normalize(text, options.lowercase)) for text in texts]
        return scan(pack(normal), rules, lowercase=False, exact=True, wide=True)

    def _ngrams(self, words: Sequences, chunk: Chunk) -> tuple[Spans, Array]:
        ids, offsets = words.expand(chunk)
        return ngrams(words.vocabulary, ids, offsets, self.options.analyzer, self.options.ngram_range)

    def _split_by_rules(self, texts: Texts, spellings: Spellings | None) -> Sequences:
        options = self.options

        def pieces_of(chunk: Texts) -> tuple[Spans, Array]:
            return self._scan(clean_texts(chunk, options.clean))

        pieces, index = Sequences.collect(chunks_of(texts), pieces_of)
        flags = flags_of(pieces.vocabulary, options.rules, options.is_wide)
        if spellings is not None:
            # A piece of a script without spaces is a whole clause, and too rare to be worth keeping.
            respelt = np.flatnonzero(flags & (RESPELT | UNSPACED) == RESPELT)
            if len(respelt):
                written = pieces.vocabulary.take(respelt).tolist()
                spellings.respelt.update(dict(zip(written, pieces.occurrences()[respelt].tolist(), strict=True)))
        return words_of_pieces(pieces, index, flags, options, self.segmenting)

    def _scan(self, texts: Texts) -> tuple[Spans, Array]:
        options = self.options
        return scan(pack(texts), options.rules, lowercase=options.lowercase, exact=False, wide=options.is_wide)

    def _split_by_function(self, texts: Texts) -> Sequences:
        def words_of(chunk: Texts) -> tuple[Spans, Array]:
            return self._call_tokenizer(as_list(clean_texts(chunk, self.options.clean)))

        with using_threads(1):  # the user's function need not be thread-safe
            words, _ = Sequences.collect(chunks_of(texts), words_of)
        return words

    def _call_tokenizer(self, texts: list[str]) -> tuple[Spans, Array]:
        """The words of the texts, and offsets of shape (texts + 1,) that say which are each text's."""
        tokenizer = self.options.tokenizer or str.split
        normalize = self.options.rules.normalize
        words: list[str] = []
        lengths = []
        for text in texts:
            found = tokenizer(normalize(text, self.options.lowercase))
            if isinstance(found, str) or not isinstance(found, Iterable):
                raise InputError(f"The tokenizer must return a list of strings, not {type(found).__name__}.")
            n_before = len(words)
            words.extend(filter(None, found))
            lengths.append(len(words) - n_before)
        try:
            return Strings.of(words).spans(), offsets_of(np.array(lengths, np.int64))
        except TypeError:
            odd = next(word for word in words if not isinstance(word, str))
            raise InputError(f"The tokenizer must return a list of strings, but one item is {odd!r}.") from None

    @cached_property
    def _stop_index(self) -> Index:
        return Index.of(Strings.of(list(filter(None, self.options.normal_stop_words()))))

    def _stemmed(self, words: Sequences, language: str, spellings: Spellings | None) -> Sequences:
        whole_words = words.vocabulary.tolist()
        stems = stems_of(whole_words, language, self.options.rules)
        if spellings is not None:
            pairs = zip(stems, whole_words, strict=True)
            spellings.stemmed.update(dict(zip(pairs, words.occurrences().tolist(), strict=True)))
        index = Index(len(stems))
        positions = index.add(Strings.of(stems).spans())
        return words.renumber(index.strings, positions)


def _counted(terms: Sequences) -> Counts:
    return_freed_memory(len(terms.vocabulary))
    return Counts(terms.vocabulary, terms.count())


def _named(ids: list[int], names: list[str], is_unit: list[bool]) -> list[str]:
    """A document's tokens by name, with neighbouring units joined, and without gaps and removed words."""
    tokens: list[str] = []
    after_unit = False
    for token in ids:
        if token != REMOVED and is_unit[token] and after_unit:
            tokens[-1] += names[token]
        elif token != REMOVED and names[token]:
            tokens.append(names[token])
        after_unit = token != REMOVED and is_unit[token]
    return tokens


def _has_overlong(tokens: Spans) -> bool:
    return len(tokens.data) > MAX_TOKEN_BYTES and longest_span(tokens.starts, tokens.ends) > MAX_TOKEN_BYTES


def _without_overlong(words: Sequences) -> Sequences:
    offsets = words.vocabulary.offsets
    if offsets[-1] <= MAX_TOKEN_BYTES:
        return words
    is_overlong = np.diff(offsets) > MAX_TOKEN_BYTES + 1  # with the NUL that closes it
    if not is_overlong.any():
        return words
    warn(f"Words over the limit of {MAX_TOKEN_BYTES:,} bytes are not counted. The rest of the text is.")
    return _without(words, is_overlong)


def _without(words: Sequences, unwanted: Array) -> Sequences:
    """Remove the words under a mask of the vocabulary. They leave gaps, which no n-gram spans."""
    kept = np.flatnonzero(~unwanted)
    return words.renumber(words.vocabulary.take(kept), positions_in(kept, len(unwanted)))
