"""The text options, checked once."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import TypeAlias

from termsieve.base.arrays import Array
from termsieve.base.messages import InputError, check_choice
from termsieve.text.cleanup import CleanOption, cleanup_steps
from termsieve.text.rules import LATEST_RULES, WORD_RULES, WordRules
from termsieve.text.stopwords import elided_words, stop_list
from termsieve.text.tokenizers import Tokenizer, same_tokenizer

Exclusion: TypeAlias = str | re.Pattern[str]
ExcludeOption: TypeAlias = Exclusion | Iterable[Exclusion] | None

CANDIDATES = ("words", "wide")
ANALYZERS = ("word", "char", "char_wb")
_CHARACTER_NGRAMS = {1: (1, 1), 2: (1, 5)}  # the default range, by the version of the word rules
_LONGEST_NGRAM = 32
# The options that change what is counted. The cut-offs and `exclude` apply afterwards.
_COUNTING_OPTIONS = ("candidates", "analyzer", "ngram_range", "lowercase", "stop_words", "stem", "clean")


@dataclass(frozen=True, init=False)
class TextOptions:
    """How texts become terms, and which terms may be selected. docs/text.md describes each option.

    It takes the options as users give them, and holds each in one plain form.
    """

    ngram_range: tuple[int, int]
    analyzer: str
    min_df: float
    max_df: float
    lowercase: bool
    stop_words: tuple[str, ...]
    stem: str | None
    exclude: tuple[Exclusion, ...]
    clean: tuple[str, ...]
    tokenizer: Tokenizer | None
    word_rules: int
    candidates: str

    def __init__(
        self,
        ngram_range: Iterable[int] | None = None,
        analyzer: str = "word",
        min_df: float = 1,
        max_df: float = 1.0,
        lowercase: bool = True,
        stop_words: str | Iterable[str] | None = None,
        stem: str | bool | None = None,
        exclude: ExcludeOption = None,
        clean: CleanOption = None,
        tokenizer: Tokenizer | None = None,
        word_rules: int = LATEST_RULES,
        candidates: str = "words",
    ) -> None:
        check_choice("candidates", candidates, CANDIDATES)
        check_choice("analyzer", analyzer, ANALYZERS)
        check_choice("lowercase", lowercase, (True, False))
        _check_cutoff("min_df", min_df)
        _check_cutoff("max_df", max_df)
        _check_word_rules(word_rules)
        if tokenizer is not None and not callable(tokenizer):
            raise InputError(f"tokenizer must be a function from a text to its words; got {tokenizer!r}.")
        if ngram_range is None:
            ngram_range = (1, 1) if analyzer == "word" else _CHARACTER_NGRAMS[word_rules]
        vars(self).update(  # a frozen dataclass refuses plain assignment
            ngram_range=_ngram_range(ngram_range),
            analyzer=analyzer,
            min_df=min_df,
            max_df=max_df,
            lowercase=bool(lowercase),
            stop_words=_stop_words(stop_words, WORD_RULES[word_rules]),
            stem=_stemmer_name(stem),
            exclude=_exclusions(exclude),
            clean=cleanup_steps(clean, word_rules),
            tokenizer=tokenizer,
            word_rules=int(word_rules),
            candidates=candidates,
        )
        if self.is_wide:
            self._check_fits_wide()

    def _check_fits_wide(self) -> None:
        conflicts = {
            "analyzer": self.analyzer != "word",
            "ngram_range": self.ngram_range != (1, 1),
            "stem": self.stem is not None,
            "tokenizer": self.tokenizer is not None,
            "word_rules": self.word_rules == 1,
        }
        for name, conflicting in conflicts.items():
            if conflicting:
                raise InputError(
                    f"candidates='wide' makes its own families, pairs and substrings, so it cannot be used with {name}"
                    f"={getattr(self, name)!r}. Leave {name} out, or set candidates='words'."
                )

    @classmethod
    def of(cls, owner: object, word_rules: int = LATEST_RULES, candidates: str = "words") -> "TextOptions":
        """The options that an estimator holds as attributes."""
        names = [option.name for option in fields(cls) if option.name not in ("word_rules", "candidates")]
        return cls(**{name: getattr(owner, name) for name in names}, word_rules=word_rules, candidates=candidates)

    @property
    def rules(self) -> WordRules:
        return WORD_RULES[self.word_rules]

    @property
    def is_wide(self) -> bool:
        return self.candidates == "wide"

    @property
    def single_words(self) -> bool:
        return self.analyzer == "word" and self.ngram_range == (1, 1) and not self.is_wide

    def normal_stop_words(self) -> list[str]:
        """The stop words as they are found in a text: normalised, and with "c'est" also as "c" and "est"."""
        words = [self.rules.normalize(word, self.lowercase) for word in self.stop_words]
        if self.tokenizer is None and self.analyzer == "word":
            words += [part for word in words if "'" in word for part in self.rules.split_elisions(word)]
        return words

    def least_df(self, n_docs: int) -> float:
        """The fewest documents, of so many, that a term must be in."""
        return max(_in_documents(self.min_df, n_docs), 1)

    def within_cutoffs(self, df: Array, n_docs: int) -> Array:
        """A mask of the terms that were seen, and that pass `min_df` and `max_df`. `df` has shape (terms,)."""
        return (df >= self.least_df(n_docs)) & (df <= _in_documents(self.max_df, n_docs))

    def check_counts_match(self, other: "TextOptions") -> None:
        """Refuse to mix counts made under these options with counts made under others."""
        if self.word_rules != other.word_rules:
            older, newer = sorted((self.word_rules, other.word_rules))
            raise InputError(
                f"These counts were made under different word rules, versions {older} and {newer}, so one word may be "
                f"two terms. Count the older texts again, or count the newer with count_terms(..., word_rules={older})."
            )
        differing = [name for name in _COUNTING_OPTIONS if getattr(self, name) != getattr(other, name)]
        if not same_tokenizer(self.tokenizer, other.tokenizer):
            differing.append("tokenizer")
        if differing:
            raise InputError(
                f"These counts were made with another {differing[0]}. Use the same text options throughout."
            )


def _in_documents(cutoff: float, n_docs: int) -> float:
    """A whole number is a count of documents already, and any other is a share."""
    return cutoff if isinstance(cutoff, Integral) else cutoff * n_docs


def _check_cutoff(name: str, value: object) -> None:
    most = float("inf") if isinstance(value, Integral) else 1
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) <= most:
        raise InputError(f"{name} must be a whole number of documents, or a share from 0.0 to 1.0; got {value!r}.")


def _check_word_rules(version: object) -> None:
    if isinstance(version, bool) or not isinstance(version, Integral) or int(version) < 1:
        raise InputError(f"word_rules must be a version from 1 to {LATEST_RULES}; got {version!r}.")
    if int(version) > LATEST_RULES:
        raise InputError(
            f"The word rules are of version {version}, but this termsieve knows up to version {LATEST_RULES}. "
            "Upgrade termsieve."
        )


def _ngram_range(value: Iterable[int]) -> tuple[int, int]:
    sizes = tuple(value) if isinstance(value, Iterable) else ()
    is_pair = len(sizes) == 2 and all(isinstance(size, Integral) for size in sizes)
    if not is_pair or not 1 <= sizes[0] <= sizes[1] <= _LONGEST_NGRAM:
        raise InputError(
            f"ngram_range must be the shortest and the longest size, from 1 to {_LONGEST_NGRAM}, such as (1, 2); "
            f"got {value!r}."
        )
    return int(sizes[0]), int(sizes[1])


def _stop_words(value: str | Iterable[str] | None, rules: WordRules) -> tuple[str, ...]:
    words = stop_list(value)
    if isinstance(value, str) and rules.elisions:
        return tuple(sorted({*words, *elided_words(value)}))
    return words


def _stemmer_name(value: str | bool | None) -> str | None:
    if value is None or value is False:
        return None
    import Stemmer

    name = "english" if value is True else value
    check_choice("stem", name, Stemmer.algorithms())
    return name


def _exclusions(value: ExcludeOption) -> tuple[Exclusion, ...]:
    if value is None:
        return ()
    if isinstance(value, str) or not isinstance(value, Iterable):
        return (_exclusion(value),)
    return tuple(map(_exclusion, value))


def _exclusion(entry: object) -> Exclusion:
    """Words and phrases stay strings; `/regex/` becomes a pattern."""
    if isinstance(entry, re.Pattern):
        return entry
    if not isinstance(entry, str):
        raise InputError(f"exclude takes words, phrases and patterns; got {entry!r}.")
    if len(entry) > 2 and entry[0] == entry[-1] == "/":
        try:
            return re.compile(entry[1:-1])
        except re.error as error:
            raise InputError(f"The pattern {entry} in exclude is not a regular expression: {error}.") from None
    return entry
