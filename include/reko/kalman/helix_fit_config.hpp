// SPDX-License-Identifier: Apache-2.0
// The cuts of the helix fit. Variances are mm^2.
#pragma once

namespace reko {

struct HelixFitConfig {
  /// A hit is an outlier if y or z differs by more than this chi2 from what the hits on both sides of it predict.
  float outlier_chi2 = 9;
  float shared_outlier_chi2 = 6.25F;  ///< the same for a shared_hit

  /// A shared_hit's variances become shared_scale * (variance + shared_variance).
  float shared_scale = 1;
  float shared_variance = 0;
  /// Added to the variance of z where the hits' z changes sign, for a detector of two halves.
  float crossing_variance = 0;
  float pt_without_field = 0.5F;  ///< GeV; what the material is given where |bz| < 0.01 T

  int min_hits = 3;  ///< at least 3
  float max_outlier_share = 0.5F;
  float max_q_over_pt = 100;
  /// A fit that fails is tried once more, from other hits, with all variances of hits times this. 0 for no retry.
  float retry_scale = 4;
};

}  // namespace reko
