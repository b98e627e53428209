// SPDX-License-Identifier: Apache-2.0
// PVFinder from the public layers, one launch at a time: the reference for the fused network.
#pragma once

#include <cstddef>
#include <reko/nn/conv.hpp>
#include <reko/nn/dense.hpp>
#include <reko/nn/join_skip.hpp>
#include <reko/nn/max_pool.hpp>
#include <reko/nn/pvfinder_model.hpp>
#include <reko/nn/sum_rows.hpp>
#include <reko/nn/transposed_conv.hpp>
#include <reko/vertex/track_features.hpp>
#include <vector>

#include "support/device.hpp"

namespace reko::test {

/// Owns the weights, and the activations of up to `intervals` intervals.
class LayeredUnet {
 public:
  LayeredUnet(const nn::PvFinderModel& model, std::size_t intervals)
      : join_(model.join),
        rcbn1_(store_.add(model.rcbn1)),
        rcbn2_(store_.add(model.rcbn2)),
        rcbn3_(store_.add(model.rcbn3)),
        up1_conv_(store_.add(model.up1_conv)),
        up2_conv_(store_.add(model.up2_conv)),
        out_intermediate_(store_.add(model.out_intermediate)),
        outc_(store_.add(model.outc)),
        up1_(store_.add(model.up1)),
        up2_(store_.add(model.up2)) {
    const std::size_t full = intervals * model.channels() * PvGrid::interval_bins;
    fine_ = pool_.junk<float>(full);
    middle_ = pool_.junk<float>(full / 2);
    a_ = pool_.junk<float>(2 * full);
    b_ = pool_.junk<float>(full);
    c_ = pool_.junk<float>(full);
  }

  /// Enqueues [intervals, latent, 100] to [intervals, 1, 100].
  void operator()(const Exec& exec, const nn::ConstTensor<Memory>& latent, const nn::Tensor<Memory>& histograms) const {
    using Input = nn::ConstTensor<Memory>;
    const auto conv = [&](const nn::ConvLayer<Memory>& layer, nn::Activation activation, const Input& input,
                          Room room) {
      const nn::ConvConfig config{.padding = layer.taps / 2, .activation = activation};
      const nn::Tensor<Memory> output(room, nn::output_shape(config, layer, input.shape));
      nn::conv1d(exec, config, layer, input, output);
      return output;
    };
    const auto halve = [&](const Input& input, Room room) {
      const nn::Tensor<Memory> output(room, nn::output_shape(nn::PoolConfig{}, input.shape));
      nn::max_pool1d(exec, {}, input, output);
      return output;
    };
    const auto upsample = [&](const nn::TransposedConvLayer<Memory>& layer, const Input& input, Room room) {
      const nn::Tensor<Memory> output(room, nn::output_shape({.stride = 2}, layer, input.shape));
      nn::transposed_conv1d(exec, {.stride = 2}, layer, input, output);
      return output;
    };
    const auto join = [&](const Input& main, const Input& skip, Room room) {
      const nn::Tensor<Memory> output(room, nn::output_shape(join_, main.shape, skip.shape));
      nn::join_skip(exec, join_, main, skip, output);
      return output;
    };

    const nn::Activation relu{nn::Function::relu};
    const auto fine = conv(rcbn1_, relu, latent, fine_);
    const auto middle = halve(conv(rcbn2_, relu, fine, a_), middle_);
    const auto coarse = halve(conv(rcbn3_, relu, middle, a_), b_);
    const auto rising = join(conv(up1_conv_, relu, upsample(up1_, coarse, a_), b_), middle, a_);
    const auto risen = join(conv(up2_conv_, relu, upsample(up2_, rising, c_), b_), fine, a_);
    const auto last = conv(out_intermediate_, {}, risen, b_);
    conv(outc_, {.function = nn::Function::softplus, .scale = nn::PvFinderModel::output_scale}, last,
         histograms.values);
  }

 private:
  using Room = Span<float, Memory>;

  nn::WeightStore<Memory> store_;
  nn::Join join_;
  nn::ConvLayer<Memory> rcbn1_, rcbn2_, rcbn3_, up1_conv_, up2_conv_, out_intermediate_, outc_;
  nn::TransposedConvLayer<Memory> up1_, up2_;
  Pool pool_;
  Room fine_, middle_, a_, b_, c_;
};

/// [intervals, latent, 100] to [intervals, 100].
inline std::vector<float> layered_unet(const nn::PvFinderModel& model, const std::vector<float>& latent) {
  const std::size_t intervals = latent.size() / PvGrid::interval_bins / model.latent_channels();
  Pool pool;
  const LayeredUnet unet(model, intervals);
  const auto histograms = pool.junk<float>(intervals * PvGrid::interval_bins);
  unet(Exec{}, {pool.hold(latent), {intervals, model.latent_channels(), PvGrid::interval_bins}},
       {histograms, {intervals, 1, PvGrid::interval_bins}});
  return read(histograms);
}

/// Each event's tracks to the UNet's input, [40 events, latent, 100].
inline std::vector<float> layered_latent(const nn::PvFinderModel& model, const Segments<TrackFeatureFields>& events) {
  std::vector<float> entries;
  std::vector<Index> offsets{0};
  for (const auto& tracks : events) {
    for (int interval = 0; interval < PvGrid::intervals; ++interval) {
      const float start = PvGrid::z_min + PvGrid::interval_length * static_cast<float>(interval);
      for (const auto& t : tracks) {
        if (t.z > start - PvGrid::margin && t.z < start + PvGrid::interval_length + PvGrid::margin) {
          entries.insert(entries.end(), {t.z - start, t.x, t.y, t.a, t.b, t.c, t.d, t.e, t.f});
        }
      }
      offsets.push_back(static_cast<Index>(entries.size() / nn::PvFinderModel::features));
    }
  }

  nn::WeightStore<Memory> store;
  Pool pool;
  const auto room = [&](const nn::TensorShape& shape) {
    return nn::Tensor<Memory>(pool.junk<float>(shape.size()), shape);
  };
  nn::Tensor<Memory> values(pool.hold(entries), {offsets.back(), nn::PvFinderModel::features});
  for (const nn::DenseWeights& weights : model.layers) {
    const auto output = room({offsets.back(), weights.outputs});
    nn::dense(Exec{}, {nn::Function::leaky_relu, nn::PvFinderModel::leak}, store.add(weights), values, output);
    values = output;
  }
  const auto sums = room({offsets.size() - 1, values.shape.channels});
  nn::sum_rows(Exec{}, pool.hold(offsets), values, sums);
  return read(sums.values);
}

/// Each event's tracks to its histogram, [events, 4000].
inline std::vector<float> layered_pvfinder(const nn::PvFinderModel& model, const Segments<TrackFeatureFields>& events) {
  return layered_unet(model, layered_latent(model, events));
}

}  // namespace reko::test
