"""A summary as views, the page and users' programs see it, whatever its shape."""

from __future__ import annotations

from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING, Any

from explorer.errors import UserError
from explorer.graph import Graph
from explorer.summaries import exporter
from explorer.summaries.inquiry import WithFindings
from explorer.summaries.item_rows import WithRows
from explorer.summaries.state import state_of

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd


FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Summary(WithFindings, WithRows):
    """Ranked items of a graph, with their scores. Each result shape is a subclass."""

    def __repr__(self) -> str:
        return f"<{self.method} summary of {self.graph.name}: {len(self.items):,} {self.NOUN}s>"

    def evidence(self, item: int) -> str:
        """One item in words: what its links and its rows show, and what stands out.

        Args:
            item: Its index, which is its rank less one.

        >>> print(explorer.summarize("sample:karate").evidence(0))  # doctest: +ELLIPSIS
        #1 ...
        """
        return exporter.load().evidence(self, self._checked(item))

    def inside(self, item: int) -> Graph:
        """The graph among one item's members, to summarize again.

        Args:
            item: Its index, which is its rank less one.

        >>> summary = explorer.summarize("sample:karate", "s2l", k=4)
        >>> summary.inside(0).node_count == len(summary.items.nodes(0))
        True
        """
        kind = self.items.kind(self._checked(item))
        step = f"Kept the inside of {kind.title.lower()} #{item + 1}."
        return self.graph.part(step, nodes=self.items.nodes(item))

    def unexplained(self) -> Graph:
        """The graph of the edges that the summary does not account for.

        >>> summary = explorer.summarize("sample:les-miserables")
        >>> summary.unexplained().edge_count == summary.metrics["missing_edges"]
        True
        """
        left = ~self.explained_edges()
        if not left.any():
            raise UserError("This summary explains every edge: nothing is left over.")
        step = f"Kept the edges that {self.method} left unexplained."
        return self.graph.part(step, nodes=self.graph.edges[left].ravel(), edges=left)

    def to_dict(self) -> dict[str, Any]:
        """The summary as it is saved in JSON.

        >>> summary = explorer.summarize("sample:karate", "s2l", k=4)
        >>> sum(map(len, summary.to_dict()["supernodes"]))
        34
        """
        graph = self.graph
        return {
            "format_version": FORMAT_VERSION,
            "shape": self.SHAPE,
            "method": self.method,
            "options": self.options,
            "seed": self.seed,
            "graph": {
                "name": graph.name,
                "nodes": graph.node_count,
                "edges": graph.edge_count,
                "sha256": graph.sha256,
                "edges_sha256": graph.edges_sha256,
                "direction": graph.direction,
                "narrowing": list(graph.narrowing),
            },
            "metrics": self.metrics,
            "notes": list(self.notes),
            **{name: list(own) for name in ("titles", "exhibits") if (own := getattr(self, name))},
            **self.shape_fields(),
            **self._inquiry_fields(),
            "state": state_of(self),
        }

    def save(self, path: str | PathLike[str], rank: int | None = None, **figure: Any) -> None:
        """Write the format that the file's ending names.

        Args:
            path: It ends in .json, .html, .svg, .pdf, .csv, .xlsx, .parquet, .graphml, .gexf or
                .cx2. docs/exports.md lists the longer endings, such as .members.csv.
            rank: The one item, from 1, that .members.csv, .rows.csv or .selection.graphml holds.
            figure: `colour`, a node attribute; `glyphs`, how many to draw; and `width_mm`.

        >>> explorer.summarize("sample:les-miserables").save("first.members.csv", rank=1)
        """
        exporter.load().save(self, path, rank, figure)

    def to_frame(self, members: bool = False) -> pd.DataFrame:
        """The ranked list as a data frame. Needs pandas.

        Args:
            members: Whether to give a row for each member of each item instead.

        >>> summary = explorer.summarize("sample:karate", "s2l", k=4)
        >>> len(summary.to_frame()), len(summary.to_frame(members=True))
        (4, 34)
        """
        import pandas as pd

        return pd.DataFrame(exporter.load().table(self, members))

    def to_networkx(self) -> nx.Graph:
        """A node for each item, linked by superedges, remaining edges or shared nodes.

        >>> summary = explorer.summarize("sample:karate", "s2l", k=4)
        >>> list(summary.to_networkx())
        ['item-1', 'item-2', 'item-3', 'item-4']
        """
        return exporter.load().to_networkx(self)

    def _repr_html_(self) -> str:
        return exporter.load().cell_html(self)
