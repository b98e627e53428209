// SPDX-License-Identifier: Apache-2.0
// The triplet fit and the Kalman update inside a kernel of the user's: a CUDA kernel, or else a plain loop. Functions
// on values need Kokkos' headers only, so Kokkos is never started.

#include <cmath>
#include <cstdio>
#include <vector>

#include <reko/kalman/full_filter.hpp>
#include <reko/triplet/triplet_fit.hpp>

#include "support/toys/random.hpp"

namespace {

constexpr int planes = 10;  // of fixed x
constexpr float bz = 2, hit_error = 0.05F;

/// The user's own layout.
struct Track {
  reko::Point3<float> hits[planes];
  float q_over_pt, variance, chi2;
  bool ok;
};

// [kernel]
KOKKOS_FUNCTION void fit(Track& track) {
  const reko::Point3<float>* hits = track.hits;
  const auto seed = reko::fit_triplet(hits[0], hits[planes / 2], hits[planes - 1]);
  reko::FullFilter<float> filter{.helix = reko::helix_of(reko::start_of(seed, seed.k), bz),
                                 .covariance = reko::Symmetric<float, 5>::diagonal({1, 1, 1e-3F, 1e-3F, 1}),
                                 .chi2 = 0};
  track.ok = seed.ok;
  for (int plane = 0; plane < planes && track.ok; ++plane) {
    track.ok = filter.move_to(hits[plane].x, bz) &&
               filter.update(hits[plane].y, hits[plane].z, hit_error * hit_error, hit_error * hit_error);
  }
  track.q_over_pt = filter.helix.q_over_pt;
  track.variance = filter.covariance(4, 4);
  track.chi2 = filter.chi2;
}
// [/kernel]

#if defined(__CUDACC__)
__global__ void fit_kernel(Track* tracks, std::size_t count) {
  const std::size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) fit(tracks[i]);
}

/// If CUDA fails, no track is ok.
void fit_all(std::vector<Track>& tracks) {
  const std::size_t bytes = tracks.size() * sizeof(Track);
  Track* on_device = nullptr;
  if (cudaMalloc(&on_device, bytes) != cudaSuccess) return;
  cudaMemcpy(on_device, tracks.data(), bytes, cudaMemcpyHostToDevice);
  fit_kernel<<<static_cast<unsigned>(tracks.size() / 128 + 1), 128>>>(on_device, tracks.size());
  cudaMemcpy(tracks.data(), on_device, bytes, cudaMemcpyDeviceToHost);
  cudaFree(on_device);
}
#else
void fit_all(std::vector<Track>& tracks) {
  for (Track& track : tracks) fit(track);
}
#endif

/// A helix from the origin, in a vacuum.
Track simulate(common::Random& random, double q_over_pt) {
  const double k = -0.299792458e-3 * bz * q_over_pt, phi = random.uniform(-0.3, 0.3), tan_dip = random.uniform(-1, 1);
  Track track{};
  for (int plane = 0; plane < planes; ++plane) {
    const double x = 30.0 * (plane + 1), turned = std::asin(std::sin(phi) + k * x);
    const double y = (std::cos(phi) - std::cos(turned)) / k + hit_error * random.normal();
    const double z = tan_dip * (turned - phi) / k + hit_error * random.normal();
    track.hits[plane] = {static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)};
  }
  return track;
}

}  // namespace

int main() {
  constexpr int count = 10000;
  common::Random random(1);
  std::vector<double> truth(count);
  std::vector<Track> tracks(count);
  for (int i = 0; i < count; ++i) tracks[i] = simulate(random, truth[i] = random.uniform(-2, 2));

  fit_all(tracks);

  int failed = 0;
  double pulls2 = 0, chi2 = 0;
  for (int i = 0; i < count; ++i) {
    failed += tracks[i].ok ? 0 : 1;
    pulls2 += std::pow(tracks[i].q_over_pt - truth[i], 2) / tracks[i].variance;
    chi2 += tracks[i].chi2;
  }
  const double width = std::sqrt(pulls2 / count), per_ndf = chi2 / count / (2 * planes - 5);
  std::printf("%d of %d fits failed; pull width of q/pT %.3f; chi2 / ndf %.3f\n", failed, count, width, per_ndf);
  return failed == 0 && std::abs(width - 1) < 0.03 && std::abs(per_ndf - 1) < 0.03 ? 0 : 1;
}
