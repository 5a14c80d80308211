"""Texts in; a vocabulary and sparse counts out. Start at `analyzer`, which calls the rest in this order:

- `documents` checks the texts and cuts them into chunks, and `cleanup` removes markup.
- `scan` finds *pieces* in the raw bytes, by their `byte_kinds` and `elisions`. `sequences` numbers them with an
  `index`, so that every later step works once for each distinct string.
- `pieces` turns the rough ones into words, by the word `rules` and their table in `folding`; `segment` cuts the
  scripts that have no spaces.
- Stop words go, the rest are stemmed, and the *terms* are counted: words, `word_ngrams` as numbers, or any `ngrams`
  as text, which serves for characters and for a fixed vocabulary.
- Or, for the terms of `wide_rules`, `wide_counts` counts the `families` within tokens and the `joins` between them.
  `known_terms` does so for a fixed vocabulary, with tables of `steps`. Both give each token one of the `cards`.
"""
