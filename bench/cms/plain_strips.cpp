// SPDX-License-Identifier: Apache-2.0
#include "cms/plain_strips.hpp"

#include <algorithm>
#include <span>
#include <stdexcept>

namespace bench {
namespace {

/// Keeps a product apart from the sum that follows it.
float rounded(float product) {
#if defined(__x86_64__)
  asm("" : "+x"(product));
#else
  asm("" : "+m"(product));
#endif
  return product;
}

}  // namespace

struct PlainStrips::Candidate {
  int first = 0, last = -2 * reko::max_module_strips;
  bool has_seed = false;
  int counts = 0, charge = 0, moment = 0;
  float variance = 0;
};

PlainStrips::PlainStrips(const cms::Conditions& conditions, const reko::StripClusterConfig& config)
    : conditions_(&conditions),
      config_(config),
      channels_(std::size_t{reko::fed_count} * reko::channels_in_fed),
      amplitudes_(conditions.strips.size()) {
  if (config.max_adjacent_bad > 0) throw std::invalid_argument("the baseline appends no bad strips");
  for (const float gain : conditions.gains) inverse_gains_.push_back(1.0F / gain);
}

void PlainStrips::find_channels(const cms::FedEvent& event) {
  std::ranges::fill(channels_, Channel{});
  for (const cms::FedBuffer& buffer : event.buffers) {
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(event.bytes(buffer).data());
    const std::uint8_t* payload = bytes + 144;
    const std::uint32_t header = (bytes[14] & 0xFU) == 0xA ? 7 : 2;
    std::uint32_t at = 0;
    for (int unit = 0; unit < 8; ++unit) {
      if ((bytes[30 + 16 * unit] | bytes[31 + 16 * unit]) == 0) continue;
      for (int k = 0; k < 12; ++k) {
        const std::uint32_t length = payload[at ^ 7U] + 256U * payload[(at + 1) ^ 7U];
        channels_[reko::fed_channel_number(buffer.fed_id, 12 * unit + k)] = {payload, at + header, at + length};
        at += length;
      }
      at = (at + 7) / 8 * 8;
    }
  }
}

inline void PlainStrips::close(const cms::Module& module, const Candidate& c) {
  const int size = c.last - c.first + 1;
  const auto signal = static_cast<float>(c.counts), charge = static_cast<float>(c.charge);
  if (!c.has_seed || size > config_.max_size || c.variance * (config_.cluster * config_.cluster) > signal * signal)
    return;
  if (config_.min_charge > 0 && !(charge * (1.0F / module.thickness) > config_.min_charge)) return;
  clusters_.push_back({module.id, static_cast<std::uint16_t>(c.first), static_cast<std::uint16_t>(size),
                       static_cast<std::uint32_t>(c.charge),
                       static_cast<float>(c.first) + static_cast<float>(c.moment) / charge + 0.5F});
  kept_ += static_cast<std::size_t>(size);
}

template <class Visit>
void PlainStrips::read_module(std::size_t index, const Visit& visit) const {
  for (int pair = 0; pair < reko::fed_channels_in_module; ++pair) {
    const std::uint16_t number = conditions_->cabling[reko::fed_channels_in_module * index + pair];
    if (number == reko::no_fed_channel) continue;
    const Channel channel = channels_[number];
    for (std::uint32_t at = channel.begin; at + 2 < channel.end;) {
      int strip = reko::strips_in_fed_channel * pair + channel.payload[at++ ^ 7U];
      for (int left = channel.payload[at++ ^ 7U]; left > 0; --left) visit(strip++, channel.payload[at++ ^ 7U]);
    }
  }
}

template <class Read>
void PlainStrips::cluster_module(std::size_t index, const Read& read) {
  const cms::Module module = conditions_->modules[index];
  const std::uint16_t* const strips = &conditions_->strips[module.first_strip];
  const float* const inverse_gains = &inverse_gains_[module.first_strip / cms::strips_in_apv];
  const reko::StripClusterConfig config = config_;
  const auto is_bad = [](std::uint16_t strip) { return strip >= reko::bad_strip; };
  Candidate open;
  std::uint8_t* amplitudes = &amplitudes_[kept_];
  const auto add = [&](int strip, int adc) {
    const float noise = 0.1F * static_cast<float>(strips[strip]);
    if (is_bad(strips[strip]) || adc < static_cast<int>(noise * config.channel)) return;
    const int gap = strip - open.last - 1;
    if (gap <= config.max_holes ||
        (gap <= config.max_bad && std::all_of(strips + open.last + 1, strips + strip, is_bad))) {
      for (int hole = open.last + 1; hole < strip; ++hole) amplitudes[hole - open.first] = 0;
    } else {
      close(module, open);
      open = {.first = strip};
      amplitudes = &amplitudes_[kept_];
    }
    const auto scaled =
        static_cast<int>(rounded(static_cast<float>(adc) * inverse_gains[strip / cms::strips_in_apv]) + 0.5F);
    const int amplitude = adc >= 254 ? adc : (scaled > 1022 ? 255 : std::min(scaled, 254));
    amplitudes[strip - open.first] = static_cast<std::uint8_t>(amplitude);
    open.last = strip;
    open.has_seed |= adc >= static_cast<int>(noise * config.seed);
    open.counts += adc;
    open.variance += rounded(noise * noise);
    open.charge += amplitude;
    open.moment += (strip - open.first) * amplitude;
  };
  read(add);
  close(module, open);
}

void PlainStrips::run(const cms::FedEvent& event) {
  clusters_.clear();
  kept_ = 0;
  find_channels(event);
  for (std::size_t module = 0; module < conditions_->modules.size(); ++module) {
    cluster_module(module, [&](const auto& add) { read_module(module, add); });
  }
}

void PlainStrips::unpack(const cms::FedEvent& event, Digis& digis) {
  find_channels(event);
  digis.offsets.assign(1, 0);
  digis.rows.clear();
  for (std::size_t module = 0; module < conditions_->modules.size(); ++module) {
    read_module(module, [&](int strip, int adc) {
      digis.rows.push_back({static_cast<std::uint16_t>(strip), static_cast<std::uint16_t>(adc)});
    });
    digis.offsets.push_back(static_cast<std::uint32_t>(digis.rows.size()));
  }
}

void PlainStrips::cluster(const Digis& digis) {
  clusters_.clear();
  kept_ = 0;
  for (std::size_t module = 0; module < conditions_->modules.size(); ++module) {
    const std::span own(digis.rows.data() + digis.offsets[module], digis.rows.data() + digis.offsets[module + 1]);
    cluster_module(module, [&](const auto& add) {
      for (const Digis::Row digi : own) add(digi.strip, digi.adc);
    });
  }
}

bool PlainStrips::gave(const cms::EventResult& result) const {
  const auto same = [](const Cluster& a, const auto& b) {
    return a.module == b.module && a.first_strip == b.first_strip && a.size == b.width && a.charge == b.charge &&
           a.barycentre == b.barycentre;
  };
  return std::ranges::equal(clusters_, result.clusters, same) &&
         std::ranges::equal(std::span(amplitudes_).first(kept_), result.amplitudes);
}

}  // namespace bench
