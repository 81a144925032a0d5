"""Turns the files of a package into a labelled set. Each reader takes the package first."""

import gzip
import json
from typing import Any

import h5py
import numpy as np
import pandas as pd
from layout import NOISE, Labelled
from packages import Package
from r_data import r_object
from scipy import sparse
from scipy.io import arff
from sklearn import datasets


def table_of(package: Package, name: str, label: str, unused: str) -> tuple[Any, Any]:
    """Several label columns give a class to each combination of their values."""
    table = r_object(package, name).drop(columns=unused.split())
    labels = table[label.split()].astype(str).agg("-".join, axis=1)
    return table.drop(columns=label.split()), labels


def measurements(
    package: Package, name: str, label: str, unused: str = "", noise: str = "", most: int = 10_000
) -> Labelled:
    """The complete rows of an R table."""
    table, labels = table_of(package, name, label, unused)
    labels = labels.replace(dict.fromkeys(noise.split(), NOISE))
    complete = table.notna().all(axis=1)
    return Labelled(table[complete].astype(float), labels[complete]).sample(most)


def indicators(package: Package, name: str, label: str, unused: str = "") -> Labelled:
    """A yes/no column for each value of each category in an R table."""
    table, labels = table_of(package, name, label, unused)
    return Labelled(pd.get_dummies(table), labels)


def yes_or_no(package: Package, name: str, label: str, yes: str) -> Labelled:
    table, labels = table_of(package, name, label, "")
    return Labelled(table.astype(str) == yes, labels)


def r_pair(package: Package, name: str) -> Labelled:
    pair = r_object(package, name)
    return Labelled(pair["x"], pair["y"])


def arff_table(package: Package, name: str) -> Labelled:
    table = pd.DataFrame(arff.loadarff(package.file(f"{name}.arff"))[0])
    labels = table.pop("class").str.decode("ascii")
    return Labelled(table, labels)


def penguins(package: Package) -> Labelled:
    table = pd.read_csv(package.file("penguins.csv")).drop(columns=["island", "sex", "year"])
    table = table.dropna()
    return Labelled(table.drop(columns="species"), table["species"])


def scikit_table(package: Package, name: str) -> Labelled:
    path = package.file(f"datasets/data/{name}.csv*")
    rows = np.loadtxt(path, delimiter=",", skiprows=int(path.suffix == ".csv"))
    return Labelled(rows[:, :-1], rows[:, -1].astype(int))


def drawn(_: Package, shape: str, rows: int, **options: Any) -> Labelled:
    return Labelled(*getattr(datasets, f"make_{shape}")(rows, random_state=170, **options))


def sheared_blobs(package: Package) -> Labelled:
    blobs = drawn(package, "blobs", 1500)
    return Labelled(blobs.x @ [[0.6, -0.6], [-0.4, 0.8]], blobs.labels)


def fashion(package: Package) -> Labelled:
    def contents(name: str, header: int) -> Any:
        unpacked = gzip.decompress(package.file(f"t10k-{name}-*").read_bytes())
        return np.frombuffer(unpacked, np.uint8, offset=header)

    return Labelled(contents("images", 16).reshape(-1, 28 * 28), contents("labels", 8)).sample(4000)


def contacts(package: Package, name: str) -> Labelled:
    """Two people are joined if they ever met."""
    meetings = pd.read_csv(package.file(f"{name}.csv"), sep=r"\s+", header=None)
    _, first, ends = np.unique(meetings[[1, 2]], return_index=True, return_inverse=True)
    return Labelled(ends.reshape(-1, 2), meetings[[3, 4]].to_numpy().ravel()[first])


def r_network(package: Package, name: str, label: str) -> Labelled:
    network = r_object(package, name)
    edges = [(edge["outl"][0], edge["inl"][0]) for edge in network["mel"] if edge]
    return Labelled(np.array(edges, int) - 1, [node[label][0] for node in network["val"]])


def orange_table(package: Package, name: str) -> Any:
    path = package.file(f"{name}.tab")
    return pd.read_csv(path, sep="\t", skiprows=[1, 2], dtype=str)


def similar_artists(package: Package) -> Labelled:
    edges = package.file("lastfm.net").read_text().split("*edges\n")[1].splitlines()
    tags = orange_table(package, "lastfm")["best tag"]
    # Most tags name a handful of artists, and so no community.
    tags = tags.where(tags.map(tags.value_counts()) >= 10, NOISE)
    return Labelled(np.loadtxt(edges, int, usecols=(0, 1)) - 1, tags)


def fly_brain(package: Package) -> Labelled:
    synapses = np.loadtxt(package.file("right_adjacency.csv"))
    return Labelled(np.argwhere(synapses), np.loadtxt(package.file("right_cell_labels.csv"), str))


def mouse_brain(package: Package) -> Labelled:
    """The strongest tenth of the tracts, since most pairs of regions have a weak one."""
    tracts = np.loadtxt(package.file("sub-54776_*.edgelist"))
    strong = tracts[:, 2] >= np.quantile(tracts[:, 2], 0.9)
    blocks = pd.read_csv(package.file("mice/blocks.csv"))
    labels = np.repeat(blocks["block"] + "-" + blocks["hemisphere"], blocks["j"] - blocks["i"])
    return Labelled(tracts[strong, :2].astype(int), labels)


def orange_corpus(
    package: Package, name: str, label: str = "Category", text: str = "Text", only: str = ""
) -> Labelled:
    """`only` is a pattern for the classes to keep."""
    table = orange_table(package, name).dropna(subset=[label, text])
    table = table[table[label].str.match(only)]
    return Labelled(table[text].to_numpy(object), table[label])


def pooled(classes: dict[str, list[str]]) -> Labelled:
    rows = [(text, label) for label, texts in classes.items() for text in texts if text.strip()]
    return Labelled(*np.array(rows, object).T)


def fortunes(package: Package, topics: str) -> Labelled:
    def sayings(topic: str) -> list[str]:
        text = package.file(f"fortunes/**/{topic}").read_text(encoding="utf-8")
        # Some are underlined with backspaces.
        return text.replace("_\b", "").replace("\b", "").replace("\a", "").split("\n%\n")

    return pooled({topic: sayings(topic) for topic in topics.split()})


def novels(package: Package, titles: str) -> Labelled:
    """Passages of 20 printed lines."""

    def passages(title: str) -> list[str]:
        lines = [str(line) for line in r_object(package, title) if line]
        return [" ".join(lines[start : start + 20]) for start in range(0, len(lines), 20)]

    return pooled({title: passages(title) for title in titles.split()})


def speeches(package: Package) -> Labelled:
    parties = json.loads(package.file("political_data.json").read_bytes())
    return pooled({party["name"]: party["speeches"] for party in parties})


def blood_cells(package: Package) -> Labelled:
    """The file has log(1 + 10,000 count / total) and the totals, which give the counts back."""
    with h5py.File(package.file("10x_pbmc68k_reduced.h5ad")) as file:
        cells = file["obs"][:]
        logs = sparse.csr_array(tuple(file["raw.X"][p][:] for p in ("data", "indices", "indptr")))
    counts = np.expm1(logs.toarray()) * cells["n_counts"][:, None] / 10_000
    return Labelled(counts.round(), cells["bulk_labels"])


def microbes(package: Package, name: str, label: str) -> Labelled:
    survey = r_object(package, name)
    return Labelled(np.asarray(survey.otu_table).T, survey.sam_data[label])


def alleles(package: Package, name: str, label: str) -> Labelled:
    """A locus that was not typed counts as none of its alleles."""
    genotypes = r_object(package, name)
    if label in genotypes.other:
        labels = genotypes.other[label]
    else:  # it describes the populations, not their members
        labels = genotypes.other["popInfo"][label].to_numpy()[genotypes.pop.codes]
    counts = np.nan_to_num(np.asarray(genotypes.tab, float))
    return Labelled(counts.clip(min=0), labels)


def fish(package: Package) -> Labelled:
    survey = r_object(package, "baran95")
    return Labelled(survey["fau"], survey["plan"]["site"])


def mites(package: Package) -> Labelled:
    return Labelled(r_object(package, "mite"), r_object(package, "mite.env")["Topo"])
