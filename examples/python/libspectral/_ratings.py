"""Completing a matrix of ratings."""

from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _inputs, _outputs
from ._context import Context, Handle, Notes, whole
from ._inputs import address
from ._model import Model
from ._native import CONSTANTS, lib
from ._options import Job
from ._outputs import Labels, Reals

Side = Literal["users", "items"]


def _ids(ctx: Context, values: ArrayLike, side: Side) -> tuple[NDArray[Any], Labels, Handle]:
    """The distinct ids, each value's place among them, and their spelling, in which 12.0 is 12."""
    distinct, codes = _inputs.numbered(values, side)
    ids = distinct.tolist()
    if distinct.dtype.kind in "fO":
        ids = [int(id) if isinstance(id, float) and id.is_integer() else id for id in ids]
    return distinct, codes, _inputs.texts(ctx, map(str, ids))


class RatingsModel(Model):
    """Predicts what a user would give an item. Ids are numbers or strings."""

    _kind = "completion"

    def __init__(self, handle: Handle) -> None:
        super().__init__(handle)
        self.notes: Notes = {}
        """What `fit` chose, and the errors on held-out ratings."""
        self._known: dict[Side, NDArray[Any]] = {}

    @classmethod
    def fit(cls, users: ArrayLike, items: ArrayLike, ratings: ArrayLike, **options: Any) -> Self:
        """`users[i]` gave `items[i]` the rating `ratings[i]`."""
        with Job(options) as job:
            known_users, user_codes, user_ids = _ids(job, users, "users")
            known_items, item_codes, item_ids = _ids(job, items, "items")
            count = len(user_codes)
            item_codes = _inputs.vector(item_codes, np.int32, count, "items")
            values = _inputs.vector(ratings, np.float64, count, "ratings")
            columns = address(user_codes), address(item_codes), address(values)
            given = job.make("ratings", lib.ratings_create, count, *columns, user_ids, item_ids)
            model = cls(job.make(cls._kind, lib.completion_fit, given, job.options))
            model.notes = job.notes()
        model._known = {"users": known_users, "items": known_items}
        return model

    def _numbers(self, ctx: Context, values: ArrayLike, side: Side) -> Labels:
        ratings = lib.completion_ratings(self._handle)
        distinct, codes, ids = _ids(ctx, values, side)
        numbers = np.empty(len(distinct), np.int32)
        ctx.run(lib.ratings_find, ratings, CONSTANTS["side"][side], ids, address(numbers))
        return numbers[codes]

    def ids(self, side: Side) -> NDArray[Any]:
        """The "users" or the "items". A model from a file has them as strings."""
        if side not in self._known:
            ratings = lib.completion_ratings(self._handle)
            names = lib.ratings_ids(ratings, CONSTANTS["side"][side])
            count = lib.ratings_size(ratings, CONSTANTS["side"][side])
            self._known[side] = np.array(_outputs.strings(names)) if names else np.arange(count)
        return self._known[side]

    def factors(self, side: Side) -> Reals | None:
        """One row for each of `ids(side)`, ready for `cluster`; None if the method has none."""
        with Context() as ctx:
            factors = lib.completion_factors(self._handle, CONSTANTS["side"][side])
            return _outputs.dense_or_none(ctx, factors)

    def predict(self, users: ArrayLike, items: ArrayLike, *, threads: int | None = None) -> Reals:
        """A rating for each pair. An unknown user or item is taken for a typical one."""
        with Context(threads) as ctx:
            rows = self._numbers(ctx, users, "users")
            columns = _inputs.vector(
                self._numbers(ctx, items, "items"), np.int32, len(rows), "items"
            )
            ratings = np.empty(len(rows))
            arrays = address(rows), address(columns), address(ratings)
            ctx.run(lib.completion_predict, self._handle, len(rows), *arrays)
        return ratings

    def recommend(
        self, users: ArrayLike, top: int = 10, *, threads: int | None = None
    ) -> list[dict[Any, float]]:
        """For each user, the best items that they have not rated, with the predicted ratings."""
        known = self.ids("items")
        top = min(whole(top, "top"), len(known))
        with Context(threads) as ctx:
            rows = self._numbers(ctx, users, "users")
            items, ratings = np.empty((len(rows), top), np.int32), np.empty((len(rows), top))
            arguments = len(rows), address(rows), top, address(items), address(ratings)
            ctx.run(lib.completion_recommend, self._handle, *arguments)
        lists = known[items].tolist(), ratings.tolist(), (items >= 0).sum(axis=1).tolist()
        return [
            dict(zip(ids[:length], values, strict=False))
            for ids, values, length in zip(*lists, strict=True)
        ]
