// SPDX-License-Identifier: Apache-2.0
// The baseline: Allen's VELO algorithms as plain scalar C++, one event at a time, with buffers that are reused.
// Its clustering is exact and its fit is the stable form, so that it does the same job as the library.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "lhcb/detector.hpp"
#include "support/app/lhcb/event.hpp"

namespace bench {

struct PlainHit {
  float x, y, z;
  std::uint32_t id;
  std::int16_t phi;
  std::uint8_t module;
};

class PlainClustering {
 public:
  explicit PlainClustering(const lhcb::Geometry& geometry);

  /// For valid banks of version 2 or 3, with words in rising order.
  void decode(const lhcb::RawEvent& event);
  /// Of the event last decoded.
  void cluster(std::vector<PlainHit>& hits);

 private:
  struct Block {
    std::uint16_t column;
    std::uint8_t row, pixels, sensor;
    bool isolated;
  };
  struct Sums {
    int pixels = 0, columns = 0, rows = 0;
  };
  struct Pixel {
    int column, row, parent;
  };

  void emit(unsigned sensor, Sums sums, std::vector<PlainHit>& hits) const;
  void label(unsigned sensor, std::vector<PlainHit>& hits);

  lhcb::Geometry geometry_;
  std::array<std::array<Sums, 2>, 256> isolated_{};
  std::vector<Block> blocks_;
  std::vector<Pixel> pixels_, odd_column_;
  std::vector<Sums> sums_;
};

class PlainTracking {
 public:
  struct State {
    float x, y, z, tx, ty, a, b, c, chi2;
  };

  /// Each of the three steps takes what the one before left.
  void sort(const std::vector<PlainHit>& hits);
  /// With the three-hit filter and consolidation.
  void search();
  void fit();
  /// The last event's tracks.
  [[nodiscard]] lhcb::EventResult result() const;

 private:
  struct Candidate {
    std::array<std::uint16_t, lhcb::pair_count> hits;
    int length, misses;
  };
  struct Match {
    int hit;
    float scatter;
  };

  [[nodiscard]] int first_from(int pair, int phi) const;
  [[nodiscard]] Match best(const PlainHit& h0, const PlainHit& h1, int pair, float dz, bool unused_only) const;
  void forward(int pair);
  void seed(int pair);
  [[nodiscard]] bool passes_filter(const Candidate& candidate) const;
  void keep(const Candidate& candidate);
  void fit(const PlainHit* hits, int count);

  std::array<int, lhcb::pair_count + 1> start_{};
  std::vector<std::uint64_t> keys_;
  std::vector<PlainHit> hits_, track_hits_;
  std::vector<std::uint8_t> used_;
  std::vector<Candidate> candidates_;
  std::vector<int> live_, stopped_;
  std::vector<std::uint32_t> offsets_;
  std::vector<State> states_;
};

struct PlainVelo {
  PlainClustering clustering;
  PlainTracking tracking;
  std::vector<PlainHit> hits;

  explicit PlainVelo(const lhcb::Geometry& geometry) : clustering(geometry) {}

  /// All the steps.
  void run(const lhcb::EventData& event);
};

}  // namespace bench
