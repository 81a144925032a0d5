"""One table gives the same answers through C, the command and every kind of frame."""

import ctypes
import io
import os
import subprocess
import warnings
from pathlib import Path

import duckdb
import libspectral as ls
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pytest
from numpy.testing import assert_allclose, assert_array_equal

ROWS = 900
READERS = {
    "pandas": pd.read_csv,
    "pandas with dates": lambda path: pd.read_csv(path, parse_dates=["joined"]).convert_dtypes(),
    "pandas on Arrow": lambda path: pd.read_csv(path, engine="pyarrow", dtype_backend="pyarrow"),
    "polars": pl.read_csv,
    "polars, lazy": pl.scan_csv,
    "polars with types": lambda path: pl.read_csv(
        path, try_parse_dates=True, schema_overrides={"plan": pl.Categorical}
    ),
    "pyarrow": pyarrow.csv.read_csv,
    "stream": lambda path: pyarrow.csv.open_csv(path, pyarrow.csv.ReadOptions(block_size=9000)),
    "duckdb": lambda path: duckdb.read_csv(str(path)),
}


def customers(seed, plans=("basic", "plus", "pro")):
    """The segments overlap, so that any other treatment of a column would move some rows."""
    random = np.random.default_rng(seed)
    segment = np.arange(ROWS) % 3
    days = (400 * segment + random.normal(0, 150, ROWS)).astype("timedelta64[D]")
    income = np.round(30000 + 9000 * segment + random.normal(0, 4000, ROWS), 2)
    plan = np.where(random.random(ROWS) < 0.9, segment, random.integers(len(plans), size=ROWS))
    return pd.DataFrame(
        {
            "ID": random.permutation(10 * ROWS)[:ROWS],
            "name": [f"person{number}" for number in range(ROWS)],
            "income": np.where(random.random(ROWS) < 0.02, np.nan, income),
            "spend": [f"${amount:.2f}" for amount in random.gamma(3 + 2 * segment, 20)],
            "plan": np.where(random.random(ROWS) < 0.02, None, np.array(plans, object)[plan]),
            "member": np.where(random.random(ROWS) < 0.2 + 0.3 * segment, "Yes", "No"),
            "joined": np.datetime64("2018-01-01") + days,
        }
    )


def command(*arguments):
    """The result as a frame, and the warnings."""
    program = Path(ls.__file__).parents[1] / "bin" / "spectral"
    done = subprocess.run(
        [program, *map(str, arguments)], capture_output=True, text=True, check=True
    )
    lines = [line.partition("warning: ")[2] for line in done.stderr.splitlines()]
    return pd.read_csv(io.StringIO(done.stdout or "none")), [line for line in lines if line]


def with_warnings(function, *arguments, **keywords):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ls.SpectralWarning)
        result = function(*arguments, **keywords)
    return result, [str(item.message) for item in caught if item.category is ls.SpectralWarning]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables")
    customers(0).to_csv(path / "old.csv", index=False)
    new = customers(1, ("basic", "plus", "pro", "gold"))
    new.iloc[:, ::-1].to_csv(path / "new.csv", index=False)
    return path


@pytest.fixture(scope="module")
def by_command(folder):
    fitted = command("cluster", folder / "old.csv", "-k", 4, "--save", folder / "model")
    return fitted, command("predict", folder / "model", folder / "new.csv")


@pytest.mark.parametrize("read", READERS.values(), ids=READERS)
def test_frames_get_the_answers_and_warnings_of_the_command(folder, by_command, read):
    (fitted, fit_warnings), (predicted, new_warnings) = by_command
    result, said = with_warnings(ls.cluster, read(folder / "old.csv"), 4, keep_model=True)
    assert_array_equal(result.labels, fitted["cluster"])
    assert said == fit_warnings
    assert result.notes["left_out_columns"] == "ID, name"
    assert any('has not seen, such as "gold"' in text for text in new_warnings)
    for model in (result.model, ls.ClusterModel.load(folder / "model")):
        answers, said = with_warnings(model.predict, read(folder / "new.csv"))
        assert_array_equal(answers.labels, predicted["cluster"])
        assert said == new_warnings


def compile_arrow_host(folder):
    here, package = Path(__file__).parent, Path(ls.__file__).parent
    flags = "-shared", "-fPIC", f"-I{here.parents[1] / 'include'}", f"-Wl,-rpath,{package}"
    files = here / "arrow_host.c", package / "libspectral.so.1", "-o", folder / "host.so"
    subprocess.run([os.environ.get("CC", "cc"), *flags, *files], check=True)
    return ctypes.CDLL(folder / "host.so")


def in_c(host, frame, k, model):
    """The labels and warnings of a fit that writes the model; with k None, of that model."""
    stream = (ctypes.c_void_p * 5)()
    frame.to_reader(200)._export_to_c(ctypes.addressof(stream))
    labels, said = (ctypes.c_int32 * len(frame))(), []
    warn = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_char_p)(
        lambda _, text: said.append(text.decode())
    )
    fits = k is not None
    assert host.label_stream(stream, fits, k or 0, bytes(model), warn, labels) == 0
    return list(labels), said


def test_c_with_arrow_gets_the_answers_and_warnings_of_the_command(folder, by_command):
    host = compile_arrow_host(folder)
    runs = ("old.csv", 4), ("new.csv", None)
    for (name, k), (wanted, wanted_warnings) in zip(runs, by_command, strict=True):
        labels, said = in_c(host, pyarrow.csv.read_csv(folder / name), k, folder / "c.model")
        assert_array_equal(labels, wanted["cluster"])
        assert said == wanted_warnings


@pytest.mark.filterwarnings("ignore::libspectral.SpectralWarning")
def test_classifiers_agree_with_the_command(folder):
    old, new = customers(0).assign(kind=np.arange(ROWS) % 3), pl.read_csv(folder / "new.csv")
    old.to_csv(folder / "classes.csv", index=False)
    flags = "--label", "kind", "--method", "centroid", "-o", folder / "classifier"
    command("train", folder / "classes.csv", *flags)
    verdicts = command("classify", folder / "classifier", folder / "new.csv", "--each")[0]
    trained = ls.GroupClassifier.train(
        ls.Table(old, ignore="kind"), old.kind, classifier="centroid"
    )
    for model in (trained, ls.GroupClassifier.load(folder / "classifier")):
        found = model.classify(new, np.arange(ROWS))
        assert_allclose(found.distances.min(axis=1), verdicts["distance"], rtol=1e-12)


def test_roles_and_the_report():
    frame = pa.table({"id": [1, 2, 3], "size": [2, 2, 7], "Order Date": ["1970-01-02"] * 3})
    assert ls.Table(frame).report() == {
        "id": "left out: ids",
        "size": "numbers",
        "Order Date": "dates, as days since 1970",
    }
    names, values = ls.Table(frame, numbers="id", categories=["size"], ignore="order_date").encode()
    assert names == ["id", "size=2", "size=7"]
    assert_array_equal(values, [[1, 1, 0], [2, 1, 0], [3, 0, 1]])
    with pytest.raises(ValueError, match="no column 'colour'"):
        ls.Table(frame, text="colour")
    with pytest.raises(TypeError, match="expected a data frame"):
        ls.Table(np.eye(2))


def test_each_type_has_its_value_in_every_frame():
    relation = duckdb.sql("""
        select * from (values
            (1.25::decimal(9, 2), 5::hugeint, true, timestamp '1970-01-02 06:00:00', 3::utinyint),
            (-2.5, -7, null, null, null)) as t(a, b, c, d, e)""")
    frame = pa.table(relation)
    sliced = pa.concat_tables([frame, frame]).combine_chunks().slice(2).to_batches()[0]
    for data in (relation, frame, sliced, pl.from_arrow(frame), frame.to_pandas(), relation.df()):
        values = ls.Table(data).encode()[1]
        assert_array_equal(values, [[1.25, 5, 1, 1.25, 3], [-2.5, -7, np.nan, np.nan, np.nan]])
    times = pd.to_datetime(["1970-01-01 13:00", None]).tz_localize("Etc/GMT-1")
    frame = pd.DataFrame({"when": times, "took": pd.to_timedelta([1.5, 2], "s")})
    for data in (frame, pa.table(frame)):
        assert_array_equal(ls.Table(data).encode()[1], [[0.5, 1.5], [np.nan, 2]])


def test_bad_frames_name_the_place():
    with pytest.raises(ValueError, match=r'column 1 \("tags"\) has the Arrow type'):
        ls.cluster(pl.DataFrame({"x": [1.0, 2], "tags": [[1], [2]]}))
    with pytest.raises(ValueError, match=r'row 1, column 0 \("x"\): "\?" is not UTF-8'):
        ls.cluster(pd.DataFrame({"x": [b"a", b"\xff"]}))

    def batches():
        yield pa.record_batch({"x": [1.0]})
        raise OSError("the disk is gone")

    with pytest.raises(RuntimeError, match=r"at row 1 .* the disk is gone"):
        ls.cluster(pa.RecordBatchReader.from_batches(pa.schema({"x": pa.float64()}), batches()))


def test_text_counts_beside_numbers(documents, folder):
    texts, topics = documents
    side = np.arange(len(texts)) % 2
    price = np.round(900 * side + np.random.default_rng(0).normal(0, 50, len(side)), 2)
    frame = pd.DataFrame({"price": price, "review": texts})
    labels = ls.cluster(ls.Table(frame, text="review"), 6).labels
    assert ls.score(np.char.add(topics, side.astype(str)), labels) > 0.95
    frame.to_csv(folder / "reviews.csv", index=False)
    flags = "--as", "points", "--text", "review", "-k", 6
    assert_array_equal(command("cluster", folder / "reviews.csv", *flags)[0]["cluster"], labels)


@pytest.mark.filterwarnings("ignore::libspectral.SpectralWarning")
@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas, pa.table, ls.Table])
def test_the_other_functions_take_frames(convert):
    frame = customers(0)
    data, segment = convert(frame), np.arange(ROWS) % 3
    labels = ls.cluster(frame, 3).labels
    fitted = ls.SpectralClustering(3).fit(data)
    assert_array_equal(fitted.labels_, labels)
    assert ls.score(labels, fitted.predict(data)) > 0.95
    assert_array_equal(ls.embed(data).vectors, ls.embed(frame).vectors)
    assert ls.features(data).points.shape[1] == 7
    assert ls.score(labels, ls.cluster(data, 3, weights=np.ones(ROWS)).labels) > 0.99
    plus = (frame.plan == "plus").to_numpy()
    means = ls.profile(data, segment)[1].means["plan=plus"]
    assert_allclose(means, (plus[segment == 1].mean(), plus.mean()))


@pytest.mark.filterwarnings("ignore::libspectral.SpectralWarning")
def test_a_resumed_stream_keeps_the_first_chunks_columns(folder):
    stream = ls.Stream(3)
    stream.feed(customers(0))
    stream.save(folder / "stream")
    stream = ls.Stream.load(folder / "stream")
    for seed in (1, 2):
        stream.feed(pl.from_pandas(customers(seed).iloc[:, ::-1]))
    stream.flush()
    assert ls.score(np.arange(ROWS) % 3, stream.model().predict(customers(3)).labels) > 0.7
    with pytest.raises(ValueError, match="must hold dates"):
        stream.model().predict(customers(3).assign(joined=1.0))
