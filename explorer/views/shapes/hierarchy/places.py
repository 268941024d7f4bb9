"""Where each group and node lies on the map. A place is worked out when needed, and never moves."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.special import xlogy

from explorer.graph.nearby import adjacency_between
from explorer.summaries.hierarchy import HierarchySummary
from explorer.views import naming
from explorer.views.drawing.links import strongest_pairs
from explorer.views.drawing.scene import HEIGHT, WIDTH
from explorer.views.shapes.hierarchy import packing

MOST_ARRANGED = 250
"""The nodes of a larger group are placed by degree, and not by their edges."""


class Circle(NamedTuple):
    centre: complex
    radius: float


class Ties(NamedTuple):
    """Pairs of groups with more edges than their degrees predict."""

    pairs: np.ndarray
    """As places in the list that was asked about."""
    edges: np.ndarray
    expected: np.ndarray

    @property
    def strength(self) -> np.ndarray:
        """How unlikely the excess is, in nats."""
        return xlogy(self.edges, self.edges / self.expected) - self.edges + self.expected

    def take(self, chosen: np.ndarray) -> "Ties":
        return Ties(*(values[chosen] for values in self))


class Places:
    def __init__(self, summary: HierarchySummary) -> None:
        self.summary = summary
        self._families: dict[int, dict[int, Circle]] = {}
        self._members: dict[int, tuple[np.ndarray, np.ndarray]] = {}

    def edges(self, items: np.ndarray) -> np.ndarray:
        """Between every two of these groups. Those within one count twice."""
        return self.summary.holdings[items] @ self._reach[items].toarray().T

    def ties(self, items: np.ndarray) -> Ties:
        """Among groups that share no node."""
        summary = self.summary
        edges, volumes = self.edges(items), summary.volumes[items]
        expected = np.outer(volumes, volumes) / max(2 * summary.graph.edge_count, 1)
        pairs = np.argwhere(np.triu(edges > expected, 1))
        return Ties(pairs, edges[*pairs.T], expected[*pairs.T])

    def parts(self, item: int) -> dict[int, Circle]:
        """The circles one step below this item; below -1, the regions."""
        if item not in self._families:
            parts = self.summary.parts_of(item)
            circles = self._family(item, parts) if len(parts) else []
            self._families[item] = dict(zip(parts.tolist(), circles, strict=True))
        return self._families[item]

    def circle(self, item: int) -> Circle:
        return self.parts(int(self.summary.above[item]))[item]

    def members(self, item: int) -> tuple[np.ndarray, np.ndarray]:
        """Of a finest group: its nodes, the best linked first, and their spots."""
        if item not in self._members:
            graph, (centre, radius) = self.summary.graph, self.circle(item)
            nodes = naming.best_known(graph, self.summary.items.nodes(item), graph.node_count)
            spots = packing.scattered(len(nodes))
            if 3 < len(nodes) <= MOST_ARRANGED:
                inner = adjacency_between(graph, nodes, nodes)
                spots = packing.by_edges(inner) if inner.nnz >= len(nodes) else spots
            reach = radius * (0.96 - 0.45 / np.sqrt(len(nodes)))
            self._members[item] = nodes, centre + reach * spots
        return self._members[item]

    def home(self, node: int) -> int:
        return int(self.summary.leaf[self.summary.group[node]])

    def spot(self, node: int) -> complex:
        nodes, spots = self.members(self.home(node))
        return complex(spots[np.argmax(nodes == node)])

    def spacing(self, item: int) -> float:
        """Between the nodes of a finest group."""
        return 1.6 * self.circle(item).radius / np.sqrt(self.summary.items.sizes[item])

    def _family(self, item: int, parts: np.ndarray) -> list[Circle]:
        radii = np.sqrt(self.summary.items.sizes[parts])
        unit = np.sqrt((radii**2).sum())
        radii = np.maximum(radii / unit, 0.05 if item < 0 else 0.09)  # or it could not be clicked
        if len(parts) == 1:
            return [Circle(0j, 0.48 * HEIGHT)]
        pairs = self._likest(parts)
        if item < 0:
            centres = packing.packed(radii, pairs, 0.085, WIDTH / HEIGHT)
            xy = np.stack([centres.real, centres.imag])
            low, high = (xy - radii).min(1), (xy + radii).max(1)
            centres, middle = centres - complex(*(low + high) / 2), 0j
            scale = (np.array([WIDTH, HEIGHT]) / (high - low)).min()
        else:
            middle, radius = self.circle(item)
            centres, reach = packing.enclosed(packing.packed(radii, pairs, 0.05), radii)
            centres = packing.facing(centres, radii * self._pulls(item, parts))
            scale = 0.95 * radius / reach
        circles = zip((middle + scale * centres).tolist(), (scale * radii).tolist(), strict=True)
        return [Circle(*circle) for circle in circles]

    def _likest(self, parts: np.ndarray) -> np.ndarray:
        """Each part with those that it is most linked to, for their degrees."""
        edges, volumes = self.edges(parts), self.summary.volumes[parts]
        pairs = np.argwhere(np.triu(edges, 1))
        return pairs[strongest_pairs(pairs, edges[*pairs.T] / volumes[pairs].prod(1) ** 0.8, 3)]

    def _pulls(self, item: int, parts: np.ndarray) -> np.ndarray:
        """For each part, the mean direction of its edges to other regions."""
        summary = self.summary
        ways = self._region_centres - self.circle(item).centre
        is_other = self._region_centres != self.circle(summary.trail(item)[0]).centre
        ways = is_other * ways / np.maximum(abs(ways), 1e-9)
        pulls = self._reach[parts] @ ways
        return pulls / np.maximum(summary.volumes[parts], 1)

    @cached_property
    def _reach(self) -> sp.csr_array:
        """The edges from each item to each finest group."""
        return sp.csr_array(self._reach_lists, self.summary.holdings.shape)

    @cached_property
    def _reach_lists(self) -> tuple[np.ndarray, ...]:
        matrix = self.summary.holdings @ self.summary.block_matrix
        return matrix.data, matrix.indices, matrix.indptr

    @cached_property
    def _region_centres(self) -> np.ndarray:
        """For each finest group, the centre of its region."""
        regions = self.parts(-1)
        centres = np.array([circle.centre for circle in regions.values()])
        return self.summary.holdings[: len(regions)].T @ centres
