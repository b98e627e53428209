# SPDX-License-Identifier: Apache-2.0
import h5py
import pandas as pd


def read_table(group: h5py.Group) -> pd.DataFrame:
    columns = {}
    for name, dataset in group.items():
        if "counts" in dataset.attrs:
            continue  # it has a list in each row
        values = dataset.asstr()[:] if dataset.dtype.kind == "S" else dataset[:]
        if "missing" in dataset.attrs and values.dtype.kind in "iu":
            values = pd.arrays.IntegerArray(values, mask=values == dataset.attrs["missing"])
        columns[name] = values
    return pd.DataFrame(columns)


with h5py.File("results/results.h5") as file:
    events = read_table(file["events"])
print(events.groupby("status").size())
