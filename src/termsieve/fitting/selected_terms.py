"""What is kept of a selection, and the tables that users see of it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from termsieve.base.arrays import Array, is_everything, positions_in, ratio
from termsieve.base.pickling import State
from termsieve.fitting import states
from termsieve.fitting.choosing_k import SizeSearch
from termsieve.methods import Ranking
from termsieve.methods.ordering import best_first
from termsieve.model.encoder import Encoder
from termsieve.tables.table import Table
from termsieve.text.options import TextOptions
from termsieve.text.spellings import with_changes
from termsieve.text.strings import Strings

if TYPE_CHECKING:
    import polars as pl


@dataclass
class SelectedTerms:
    """The selected terms alone, in the order of their columns. A frame is costly for a large k, so each waits."""

    columns: Array  # (k,) where each stood among all that could be selected
    names: Strings  # (k,)
    table: Table  # of just these terms
    ranking: Ranking  # of positions among these terms
    curve: dict[str, Array] | None  # the columns of `curve_frame`
    displaced: dict[str, Array | list[str]] | None  # the columns of `displaced_frame`
    labelled: bool = True
    respelt: dict[int, str] | None = None  # by position: the terms that are not shown as they are stored
    family_words: Strings | None = None  # (k,) in a wide pool: each family's commonest words, with commas

    def __len__(self) -> int:
        return len(self.names)

    @classmethod
    def of(
        cls, ranking: Ranking, search: SizeSearch | None, table: Table, names_of: Callable[[Array], Strings]
    ) -> "SelectedTerms":
        """From a ranking of a table's columns. `names_of` gives the names of any of them."""
        columns = ranking.sorted_columns(len(table))
        positions = ranking.columns
        if is_everything(positions, len(table)):  # one array serves for both
            columns = positions
        else:
            positions = positions_in(columns, len(table))[positions]
        displaced: dict[str, Array | list[str]] | None = None
        if ranking.displaced is not None:
            displaced = {
                "term": names_of(ranking.displaced.columns).tolist(),
                "displaced_by": names_of(ranking.displaced.by).tolist(),
                "relevance": ranking.displaced.relevance,
                "redundancy": ranking.displaced.redundancy,
            }
        return cls(
            columns=columns,
            names=names_of(columns),
            table=table.take(columns),
            ranking=replace(ranking, columns=positions, displaced=None),
            curve=None if search is None else search.curve,
            displaced=displaced,
        )

    def encoder(self, options: TextOptions, weighting: str) -> Encoder:
        """What turns texts into weighted rows over these terms."""
        return Encoder(options, self.names, self.table.df, self.table.n_docs, weighting)

    def to_state(self) -> State:
        return {
            "columns": self.columns,
            "names": states.of_strings(self.names),
            "table": states.of_table(self.table),
            "order": self.ranking.columns,
            "scores": self.ranking.scores,
            "details": self.ranking.details,
            "curve": self.curve,
            "displaced": self.displaced,
            "labelled": self.labelled,
            "spellings": self.spellings,
            "family_words": None if self.family_words is None else states.of_strings(self.family_words),
        }

    @classmethod
    def from_state(cls, state: State) -> "SelectedTerms":
        family_words = state.get("family_words")
        spellings = state["spellings"]
        return cls(
            columns=state["columns"],
            names=states.to_strings(state["names"]),
            table=states.to_table(state["table"]),
            ranking=Ranking(state["order"], state["scores"], state["details"]),
            curve=state["curve"],
            displaced=state["displaced"],
            labelled=state["labelled"],
            respelt=None if spellings is None else dict(enumerate(spellings)),
            family_words=None if family_words is None else states.to_strings(family_words),
        )

    @cached_property
    def ranked_columns(self) -> Array:
        """The `columns`, best first."""
        return self.columns[self.ranking.columns]

    @cached_property
    def spellings(self) -> list[str] | None:
        """Each term as it is shown, unless all are shown as they are stored."""
        return None if self.respelt is None else with_changes(self.names, self.respelt)

    @cached_property
    def name_array(self) -> Array:
        """The `names` as Python strings."""
        return np.array(self.names.tolist(), object)

    @cached_property
    def frame(self) -> "pl.DataFrame":
        """The term table, in rank order."""
        import polars as pl

        table = self.table
        if self.labelled:
            order = self.ranking.columns
            scores = self.ranking.scores
            labels = pl.Series(table.classes.tolist())
        else:  # nothing was ranked, so the commonest terms come first
            order = best_first(table.df)
            scores = table.df[order].astype(float)
            labels = pl.Series([None], dtype=pl.String)

        leading_classes, docs_in_leading = table.leading_classes()
        classes = leading_classes[order]
        class_sizes = table.class_sizes[classes]
        docs_in = docs_in_leading[order]
        docs_out = table.df[order] - docs_in
        columns = {
            "rank": np.arange(1, len(order) + 1),
            "term": pl.Series(self.names.tolist(), dtype=pl.String).gather(order),
            "score": scores,
            "label": labels.gather(classes),
            "docs_in": docs_in,
            "docs_out": docs_out,
            "share_in": ratio(docs_in, class_sizes),
            "share_out": ratio(docs_out, table.n_docs - class_sizes),
            **self.ranking.details,
        }
        if self.spellings:
            columns["spelling"] = pl.Series(self.spellings).gather(order)
        if self.family_words is not None:
            columns["words"] = pl.Series(self.family_words.tolist(), dtype=pl.String).gather(order)
        return pl.DataFrame(columns)

    @cached_property
    def curve_frame(self) -> "pl.DataFrame | None":
        """With an automatic k: the cross-validated score of each size."""
        import polars as pl

        return None if self.curve is None else pl.DataFrame(self.curve)

    @cached_property
    def displaced_frame(self) -> "pl.DataFrame | None":
        """With FCBF: each dropped term, and the kept term that displaced it."""
        import polars as pl

        if self.displaced is None:
            return None
        return pl.DataFrame(self.displaced, schema_overrides={"term": pl.String, "displaced_by": pl.String})
