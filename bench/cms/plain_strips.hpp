// SPDX-License-Identifier: Apache-2.0
// The baseline: one scalar pass that decodes each module's channels and clusters as it goes. It reads the buffers that
// CMS writes today (S-link order, full-debug header, bytes), trusts them, and reuses its memory.
#pragma once

#include <cstdint>
#include <vector>

#include "support/app/cms/event.hpp"

namespace bench {

class PlainStrips {
 public:
  /// `conditions` must outlive this object.
  PlainStrips(const cms::Conditions& conditions, const reko::StripClusterConfig& config);

  void run(const cms::FedEvent& event);

  /// The same in two steps.
  struct Digis {
    struct Row {
      std::uint16_t strip, adc;
    };
    std::vector<std::uint32_t> offsets;  ///< of each module
    std::vector<Row> rows;
  };
  void unpack(const cms::FedEvent& event, Digis& digis);
  void cluster(const Digis& digis);

  [[nodiscard]] bool gave(const cms::EventResult& result) const;

 private:
  struct Channel {
    const std::uint8_t* payload = nullptr;
    std::uint32_t begin = 0, end = 0;
  };
  struct Candidate;

  void find_channels(const cms::FedEvent& event);
  /// Calls visit(strip, adc).
  template <class Visit>
  void read_module(std::size_t index, const Visit& visit) const;
  /// read(visit) gives the module's digis.
  template <class Read>
  void cluster_module(std::size_t index, const Read& read);
  void close(const cms::Module& module, const Candidate& candidate);

  const cms::Conditions* conditions_;
  reko::StripClusterConfig config_;
  std::vector<float> inverse_gains_;
  std::vector<Channel> channels_;
  struct Cluster {
    cms::ModuleId module;
    std::uint16_t first_strip, size;
    std::uint32_t charge;
    float barycentre;
  };
  std::vector<Cluster> clusters_;
  std::vector<std::uint8_t> amplitudes_;  // the first `kept_` are the clusters'; the open candidate's follow
  std::size_t kept_ = 0;
};

}  // namespace bench
