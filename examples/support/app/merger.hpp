// SPDX-License-Identifier: Apache-2.0
// Adds up the ranks' counters and scores.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "support/app/packing.hpp"

namespace common {

/// A class names its totals once, in `merge(Merger&)`. Every rank calls that with a Merger that packs them; rank 0
/// then calls it for each other rank, in order, with one that adds what that rank packed.
class Merger {
 public:
  using Numbering = std::function<std::uint64_t(std::uint64_t own_event)>;

  /// One that packs.
  explicit Merger(Numbering in_job) : in_job_(std::move(in_job)) {}
  /// One that adds. `packed` must outlive it.
  explicit Merger(std::string_view packed) : theirs_(packed) {}

  [[nodiscard]] const std::string& packed() const { return packed_; }

  /// Turns this rank's number for an event into the job's, when packing.
  void renumber(std::uint64_t& event) const {
    if (!theirs_) event = in_job_(event);
  }

  /// The other rank's value, when adding.
  template <class Value>
  std::optional<Value> other(const Value& own) {
    if (!theirs_) {
      common::pack(packed_, own);
      return std::nullopt;
    }
    Value theirs{};
    common::unpack(*theirs_, theirs);
    return theirs;
  }

  /// Takes numbers, classes with `merge`, maps of those, and lists of those that have one length on all ranks. The sum
  /// of truth values is whether any is true.
  template <class... Values>
  void sum(Values&... values) {
    (sum_one(values), ...);
  }

  template <class Number>
  void most(Number& own) {
    own = std::max(own, other(own).value_or(own));
  }

  template <class Item>
  void append(std::vector<Item>& own) {
    if (const auto theirs = other(own)) own.insert(own.end(), theirs->begin(), theirs->end());
  }

  /// Keeps the first `count` of both by `key`.
  template <class Item, class Key>
  void first(std::vector<Item>& own, std::size_t count, Key key) {
    append(own);
    std::ranges::stable_sort(own, {}, key);
    own.resize(std::min(own.size(), count));
  }

 private:
  template <class Value>
  void sum_one(Value& own) {
    if constexpr (std::is_same_v<Value, bool>) {
      most(own);
    } else if constexpr (std::is_arithmetic_v<Value>) {
      own += other(own).value_or(0);
    } else if constexpr (requires { typename Value::mapped_type; }) {
      const std::size_t count = other(own.size()).value_or(0);
      for (std::size_t i = 0; i < count; ++i) sum_one(own[*other(typename Value::key_type{})]);
      if (theirs_) return;
      for (auto& [key, value] : own) {
        other(key);
        sum_one(value);
      }
    } else if constexpr (requires { own.merge(*this); }) {
      own.merge(*this);
    } else {
      for (auto& item : own) sum_one(item);
    }
  }

  Numbering in_job_;
  std::string packed_;
  std::optional<ByteReader> theirs_;
};

/// The totals of a class with `merge`, such as one event's score on another thread, for add_totals.
template <class Totals>
std::string pack_totals(Totals& totals) {
  Merger packer(Merger::Numbering([](std::uint64_t event) { return event; }));
  totals.merge(packer);
  return packer.packed();
}

template <class Totals>
void add_totals(Totals& totals, std::string_view packed) {
  Merger adder(packed);
  totals.merge(adder);
}

}  // namespace common
