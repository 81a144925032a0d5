"""The nested clusterings of one fit."""

import itertools
from typing import Any, Self

import numpy as np

from ._context import Context, Handle, whole
from ._inputs import address
from ._native import lib
from ._outputs import Labels


class Hierarchy:
    """Clusters at any count, each cut nested in the coarser ones.

    A pickle holds the cuts at `levels`, and no others.
    """

    levels: dict[int, float]
    """The most distinct counts, rising, with the evidence for the weakest border of each. From 1
    on it is more than chance; one cluster has NaN."""

    def __init__(self, clustering: Handle) -> None:
        self._clustering: Handle | None = clustering
        self._stored: dict[int, Labels] = {}
        counts = (lib.clustering_level(clustering, level) for level in itertools.count())
        self.levels = {
            count: lib.clustering_level_evidence(clustering, level)
            for level, count in enumerate(itertools.takewhile(bool, counts))
        }

    def cut(self, n_clusters: int) -> Labels:
        """Each row's label among that many clusters, up to the number of distinct rows."""
        count = whole(n_clusters, "n_clusters")
        if self._clustering is None:
            if count not in self._stored:
                raise ValueError(
                    f"a pickled hierarchy has only the counts {list(self.levels)}, not {count}"
                )
            return self._stored[count].copy()
        labels = np.empty(lib.clustering_rows(self._clustering), np.int32)
        with Context() as ctx:
            ctx.run(lib.clustering_cut, self._clustering, count, address(labels))
        return labels

    def __repr__(self) -> str:
        return f"Hierarchy(levels={self.levels})"

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __getstate__(self) -> dict[str, Any]:
        stored = {count: self.cut(count) for count in self.levels}
        return {"levels": self.levels, "_clustering": None, "_stored": stored}
