// SPDX-License-Identifier: Apache-2.0
// Events and time frames as the readers of their formats deliver them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "alice/calibration.hpp"
#include "support/app/alice/event.hpp"
#include "support/app/alice/frame.hpp"
#include "support/app/alice/slice.hpp"
#include "support/scoring/alice/truth.hpp"

namespace alice {

inline constexpr std::size_t max_event_clusters = std::size_t{1} << 24U;
inline constexpr float max_coordinate = 1000;  // cm
inline constexpr float max_bz = 10;            // tesla
inline constexpr float max_charge = 1e9;
inline constexpr float min_drift_velocity = 1, max_drift_velocity = 20;  // cm/us

/// Where an event's ITS or TRD hits come from.
struct PointSource {
  std::filesystem::path file{};  // empty if there is none
  bool lacks_event = false;      // it is a table with the hits of other events only
};

/// A triggered event; or a slice of a time frame; or, with no data, the end of a frame.
struct Event {
  Clusters data;
  std::filesystem::path source;
  std::optional<std::uint64_t> id;      // the event's number in its file
  std::optional<int> run;               // of the LHC, if the file states it
  std::optional<float> bz;              // likewise, in tesla
  std::optional<float> drift_velocity;  // likewise, in cm/us
  std::shared_ptr<const Calibration> calibration;
  std::filesystem::path map_file;  // of `calibration`
  PointSource its_source, trd_source;
  std::optional<Truth> truth;
  bool damaged = false;                    // `data` is empty, and is not to be reconstructed
  bool lacks_charges = false;              // only some of its clusters had one, so `data` has none
  Dropped dropped;                         // in reading; for a frame, its end has all that
  std::array<std::string, 3> misplaced{};  // warnings of a few hits off their rows or layers: TPC, ITS and TRD

  std::optional<SlicePlace> slice;
  std::optional<FrameTotals> frame_end;
  bool truth_follows = false;  // for a slice: its frame's end may bring truth
};

using EventSink = std::function<void(Event&&)>;

/// Takes one time frame after another. A frame of which nothing can be used comes as a damaged Event instead.
class FrameSink {
 public:
  virtual ~FrameSink() = default;

  /// `head` has no data.
  virtual void begin(Event&& head) = 0;
  virtual void add(FramePiece&& piece) = 0;
  /// Hits between these times could not be read. Comes before any piece with a later origin than `from`.
  virtual void lose(double from, double until) = 0;
  /// For what the frame has lost in all.
  virtual void add_dropped(const Dropped& /*dropped*/) {}
  virtual void end() = 0;
};

/// The command line overrules a file, and a file overrules the default.
template <class Value>
struct Choice {
  Value value;
  bool is_set = false;  // by the user

  [[nodiscard]] Value given(const std::optional<Value>& stated) const {
    return is_set ? value : stated.value_or(value);
  }
};

}  // namespace alice
