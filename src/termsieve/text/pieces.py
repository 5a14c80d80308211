"""Turning the scanner's pieces into words. A piece that is not a word as it stands is *rough*."""

from dataclasses import replace

import numpy as np

from termsieve.base.arrays import Array, balanced_slices, offsets_of, positions_in
from termsieve.base.threads import parallel_map
from termsieve.text.characters import JAPANESE, SOUTHEAST_ASIAN, SYMBOL, UNSPACED, UNSTABLE
from termsieve.text.folding import normalized
from termsieve.text.index import Index
from termsieve.text.options import TextOptions
from termsieve.text.scan import flags_of, scan
from termsieve.text.segment import segment
from termsieve.text.sequences import Sequences, group_code
from termsieve.text.strings import Spans, Strings

_ROUGH = UNSTABLE | SYMBOL | UNSPACED | JAPANESE
_UNSPACED_LETTER_BYTES = 3
_PART_BYTES = 1 << 18  # of rough pieces, which one thread takes at a time
_NEEDS_NORMALISING = UNSTABLE | SOUTHEAST_ASIAN  # Lao has pairs of letters that change only together


def words_of_pieces(pieces: Sequences, index: Index, flags: Array, options: TextOptions, segmenting: bool) -> Sequences:
    """The same documents, with each rough piece replaced by its words.

    `index` numbers the pieces, and gains the words. `flags` is `flags_of` the pieces.
    """
    rough = np.flatnonzero(flags & _ROUGH)
    if options.is_wide:  # a stable letter alone is a unit as it stands
        is_one_letter = np.diff(pieces.vocabulary.offsets)[rough] == _UNSPACED_LETTER_BYTES + 1
        rough = rough[~is_one_letter | (flags[rough] & (UNSTABLE | SYMBOL) > 0)]
    if not len(rough):
        return pieces

    def words_of(part: slice) -> tuple[Spans, Array]:
        return _words_of_rough(pieces.vocabulary.take(rough[part]), flags[rough[part]], options, segmenting)

    sizes = np.diff(pieces.vocabulary.offsets)[rough]
    # A segmenter holds the GIL for part of its time, in which other threads scan and number what it has cut.
    split, _ = Sequences.collect(balanced_slices(offsets_of(sizes), _PART_BYTES), words_of)
    return _substituted(pieces, index, rough, split)


def _words_of_rough(pieces: Strings, flags: Array, options: TextOptions, segmenting: bool) -> tuple[Spans, Array]:
    """The words, and offsets of shape (pieces + 1,) that say which are each piece's. It writes over `flags`."""
    rules = options.rules
    changes = flags & _NEEDS_NORMALISING > 0
    if changes.any():
        pieces = normalized(pieces, changes, rules, options.lowercase)
        flags[changes] = flags_of(pieces.take(changes), rules, options.is_wide) | flags[changes] & JAPANESE
    pieces = pieces.rewrite(flags & SYMBOL, rules.separate)
    runs, run_offsets = scan(pieces, rules, lowercase=False, exact=True, wide=options.is_wide)
    if options.is_wide or not segmenting or not (flags & UNSPACED).any():
        return runs, run_offsets
    words, word_offsets = segment(runs, np.repeat(flags, np.diff(run_offsets)), rules)
    return words, word_offsets[run_offsets]


def _substituted(pieces: Sequences, index: Index, rough: Array, split: Sequences) -> Sequences:
    """Put the words of document i of `split` in the place of piece `rough[i]`. The index gains the words."""
    word_ids = index.add(split.vocabulary.spans())
    is_word = np.ones(len(index), bool)
    is_word[rough] = False
    is_word[word_ids] = True
    words = np.flatnonzero(is_word)
    vocabulary = index.strings.take(words)
    positions = positions_in(words, len(index))

    expanded = parallel_map(split.renumber(vocabulary, positions[word_ids]).expand, split.chunks, "Splitting words")
    groups = np.concatenate([ids for ids, _ in expanded])
    sizes = np.concatenate([np.diff(own) for _, own in expanded])
    offsets = offsets_of(sizes)
    positions[rough] = group_code(np.arange(len(rough)))
    single = np.flatnonzero(sizes == 1)
    positions[rough[single]] = groups[offsets[single]]
    return replace(pieces.renumber(vocabulary, positions), group_offsets=offsets, groups=groups)
