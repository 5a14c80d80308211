"""The short account of a corpus that follows its first reading."""

import numpy as np
import polars as pl

from termsieve.corpus.wording import counted

# Repeats are found by hash, at 16 bytes a row, and only this far, so that memory does not grow with the corpus.
MAX_COMPARED_ROWS = 1_000_000


class Summary:
    """Counts of what is in the batches, and of what was left out of them."""

    def __init__(self) -> None:
        self.n_rows = 0
        self.n_without_labels = 0
        self.n_blank_rows = 0
        self.n_unwanted_rows = 0
        self._hashes: list[pl.DataFrame] = []

    def add(self, rows: pl.DataFrame) -> None:
        """Count a frame of "text", "is_empty" and, if there are labels, "label"."""
        label = pl.col("label") if "label" in rows.columns else pl.lit(0)
        if rows.schema.get("label") == pl.List:
            self.n_without_labels += int((rows["label"].list.len() == 0).sum())
            label = label.list.sort().list.join("\n")
        if self.n_rows < MAX_COMPARED_ROWS:
            compared = rows.head(MAX_COMPARED_ROWS - self.n_rows).filter(~pl.col("is_empty"))
            self._hashes.append(compared.select(text=pl.col("text").hash(), label=label.hash()))
        self.n_rows += rows.height

    def describe(self, n_classes: int | None) -> str:
        """Such as "300 rows, 5 classes; 4 repeated texts"."""
        n_repeated = 0
        n_conflicting = 0
        if self._hashes:
            repeats = self._repeats()
            n_repeated = repeats.height - repeats["text"].n_unique()
            n_conflicting = repeats.unique().filter(pl.col("text").is_duplicated())["text"].n_unique()
        among = f" in the first {MAX_COMPARED_ROWS:,} rows" if self.n_rows > MAX_COMPARED_ROWS else ""
        findings = [
            (n_repeated, "repeated text", among),
            (n_conflicting, "text", f" with conflicting labels{among}"),
            (self.n_without_labels, "row", " with no label"),
            (self.n_blank_rows, "empty row", " skipped"),
            (self.n_unwanted_rows, "row", " left out as asked"),
        ]
        size = counted(self.n_rows, "row")
        if n_classes is not None:
            size += ", " + counted(n_classes, "class")
        found = ", ".join(counted(number, noun) + rest for number, noun, rest in findings if number)
        return f"{size}; {found}" if found else size

    def _repeats(self) -> pl.DataFrame:
        """The rows whose text comes more than once. Sorting finds them in a fraction of a hash table's memory."""
        hashes = pl.concat(self._hashes, rechunk=False)
        texts = np.concatenate([part["text"].to_numpy() for part in self._hashes])
        texts.sort()
        repeated = pl.Series(texts[1:][texts[1:] == texts[:-1]])
        return hashes.filter(pl.col("text").is_in(repeated.implode()))
