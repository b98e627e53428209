# SPDX-License-Identifier: Apache-2.0
import h5py

with h5py.File("results/results.h5") as file:
    tracks = file["tracks"]
    z, unit = tracks["z"][:], tracks["z"].attrs["unit"]
    is_fitted = tracks["fit_status"].asstr()[:] == "ok"
print(f"{is_fitted.sum()} tracks, with a mean z of {z[is_fitted].mean():.1f} {unit}")
