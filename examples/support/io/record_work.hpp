// SPDX-License-Identifier: Apache-2.0
// A reader finds the records of a binary file on its own thread, and has them checked and decoded on all cores.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>

#include "support/io/input_file.hpp"
#include "support/io/parallel.hpp"

namespace common {

/// Says which records of a file are this process's. Without one on the reader's thread, all are.
class RecordShare {
 public:
  struct Ticket {
    std::size_t block;
    std::uint64_t position;
  };

  /// Asked once for each piece of work, in the file's order. Gives a ticket for one that is this process's.
  virtual std::optional<Ticket> claim(std::uint64_t events) = 0;
  /// Calls `deliver`, whose events and problems no other process has.
  virtual void redeem(Ticket ticket, const std::function<void()>& deliver) = 0;
  /// For an event of many parts, which is next: only its owner will decode it, and so name its problems. Returns
  /// whether that is this process. The others must still hand over an event in its place.
  virtual bool leave_to_owner() = 0;

  static inline thread_local RecordShare* current = nullptr;
  /// Set before the first event after records that other ranks have. Whoever follows the events' numbers clears it.
  static inline thread_local bool follows_gap = false;

 protected:
  ~RecordShare() = default;
};

class RecordWork {
 public:
  explicit RecordWork(InputFile& file) : file_(&file) {}

  /// Calls `deliver(decode())` as OrderedWork does, or neither if another rank has these records. They take `bytes` in
  /// memory, and are about `events` events. How a file is cut into such pieces must depend on its bytes alone. What
  /// `decode` returns has the `waste` of InputFile.
  template <class Decode, class Deliver>
  void add(std::size_t bytes, std::uint64_t events, Decode decode, Deliver deliver) {
    // All ranks read the first piece, and so meet what makes the whole file unreadable. And a bomb ends at one place.
    if ((share_ != nullptr && std::exchange(is_first_, false)) || file_->may_be_bomb()) {
      finish_all();
      auto made = decode();
      file_->count_waste(made.waste);
      return deliver(std::move(made));
    }
    if (share_ == nullptr) return work_.add(bytes, std::move(decode), std::move(deliver));
    const std::optional<RecordShare::Ticket> ticket = share_->claim(events);
    const bool follows_gap = std::exchange(has_gap_, !ticket);
    if (!ticket) return;
    work_.add(bytes, std::move(decode),
              [share = share_, ticket = *ticket, follows_gap, deliver = std::move(deliver)](auto&& made) mutable {
                RecordShare::follows_gap = RecordShare::follows_gap || follows_gap;
                share->redeem(ticket, [&] { deliver(std::forward<decltype(made)>(made)); });
              });
  }
  /// Delivers all. It must precede the file's end, and any event or problem that the reader hands over directly.
  void finish_all() {
    work_.finish_all();
    if (std::exchange(has_gap_, false)) RecordShare::follows_gap = true;
  }

 private:
  static constexpr std::size_t max_bytes_for_thread = std::size_t{32} << 20U;

  InputFile* file_;
  RecordShare* share_ = RecordShare::current;
  bool is_first_ = true, has_gap_ = false;
  OrderedWork work_{max_bytes_for_thread * static_cast<std::size_t>(file_threads())};
};

}  // namespace common
