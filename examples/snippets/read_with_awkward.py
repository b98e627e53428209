# SPDX-License-Identifier: Apache-2.0
import awkward as ak
import h5py
import numpy as np

with h5py.File("results/results.h5") as file:
    table = file["clusters"]
    columns = {name: table[name][:] for name in ("module", "charge", "barycentre")}
    columns["amplitudes"] = ak.unflatten(table["amplitudes"][:], table["size"][:])
    in_each_event = np.bincount(table["event"][:].astype(np.int64), minlength=len(file["events/event"]))
clusters = ak.unflatten(ak.zip(columns, depth_limit=1), in_each_event)
print(ak.max(clusters.amplitudes[0], axis=1))  # the highest strip of each cluster of event 0
