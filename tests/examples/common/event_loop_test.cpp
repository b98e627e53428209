// SPDX-License-Identifier: Apache-2.0
#include "support/app/event_loop.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <new>
#include <span>
#include <string>
#include <thread>

#include "support/catch.hpp"
#include "support/toys/random.hpp"

using namespace common;

namespace {

struct Item {
  int data = 0;
  bool damaged = false;
  std::size_t kind = 0;
  std::size_t bytes = 1;
  std::size_t event_count = 1;
};

struct Answer {
  std::string status = "ok";
  int value = 0;
};

/// Room for a number of items, which all streams share.
struct ItemMemory {
  std::atomic<std::ptrdiff_t> free{1'000'000};
  std::atomic<int> passes{0};
};

/// Multiplies by kind + 1, once its capacity has doubled up to the largest input. Throws for a negative input.
class Multiplier final : public Reconstructor<int, Answer> {
 public:
  Multiplier(std::size_t kind, std::atomic<std::size_t>& largest_batch, ItemMemory& memory)
      : factor_(static_cast<int>(kind) + 1), largest_batch_(&largest_batch), memory_(&memory) {}
  ~Multiplier() override { memory_->free += held_; }

  void pack(std::span<const int* const> inputs) override {
    host_.clear();
    for (const int* input : inputs) {
      host_.push_back(*input >= 0 ? *input : throw std::runtime_error("negative"));
    }
    for (std::size_t seen = *largest_batch_; seen < inputs.size();) {
      largest_batch_->compare_exchange_weak(seen, inputs.size());
    }
  }
  void upload() override {
    const std::ptrdiff_t more = std::max(std::ssize(host_) - held_, std::ptrdiff_t{0});
    held_ += more;
    if (memory_->free.fetch_sub(more) < more) throw std::bad_alloc();
    device_ = host_;
  }
  void enqueue(const StageObserver& after_stage) override {
    ++memory_->passes;
    products_.clear();
    for (const int input : device_) {
      products_.push_back(input <= capacity_ ? Answer{"ok", input * factor_} : Answer{"overflow"});
    }
    if (after_stage) {
      after_stage("multiply");
    }
  }
  void download() override { answers_ = products_; }
  bool grow() override {
    const bool overflow =
        std::any_of(answers_.begin(), answers_.end(), [](const Answer& a) { return a.status != "ok"; });
    capacity_ *= overflow ? 2 : 1;
    return overflow;
  }
  [[nodiscard]] std::vector<Answer> unpack() override { return answers_; }
  [[nodiscard]] std::size_t upload_bytes() const override { return host_.size(); }

  // An EventLoop has no use for the rest.
  void wait() override {}
  void resubmit() override {}
  [[nodiscard]] std::size_t capacity(reko::Quantity /*quantity*/) const override { return 0; }
  void set_capacity(reko::Quantity /*quantity*/, std::size_t /*rows*/) override {}
  [[nodiscard]] std::span<std::byte> working_memory() const override { return {}; }
  [[nodiscard]] std::size_t download_bytes() const override { return 0; }

 private:
  int factor_;
  int capacity_ = 1;
  std::atomic<std::size_t>* largest_batch_;
  ItemMemory* memory_;
  std::ptrdiff_t held_ = 0;
  std::vector<int> host_, device_;
  std::vector<Answer> products_, answers_;
};

struct FakeDriver {
  using Event = Item;
  using Result = Answer;

  static std::size_t kind(const Item& item) { return item.kind; }
  static std::size_t bytes(const Item& item) { return item.bytes; }
  std::unique_ptr<Reconstructor<int, Answer>> make_reconstructor(const Stream&, std::size_t item_kind) const {
    return std::make_unique<Multiplier>(item_kind, largest_batch, memory);
  }
  void record(const Item&, const Answer& answer) { recorded.push_back(answer.status + std::to_string(answer.value)); }

  mutable std::atomic<std::size_t> largest_batch{0};
  mutable ItemMemory memory;
  std::vector<std::string> recorded;
};

}  // namespace

TEST_CASE("results come in input order for any batch, streams and timing", "[event_loop]") {
  const int batch = GENERATE(1, 7, 1000);
  const int streams = GENERATE(1, 3);
  const int passes = GENERATE(0, 1, 2);
  CAPTURE(batch, streams, passes);
  FakeDriver driver;
  EventLoop<FakeDriver> loop(driver, {batch, streams, passes});
  Random random(3);
  std::vector<std::string> expected;
  std::uint64_t valid = 0;
  for (int i = 0; i < 100; ++i) {
    const int kind = i / 30 % 2;
    const bool damaged = random.chance(0.2);
    loop.add({i, damaged, static_cast<std::size_t>(kind)});
    expected.push_back(damaged ? "bad_input0" : "ok" + std::to_string(i * (kind + 1)));
    valid += damaged ? 0 : 1;
    REQUIRE(expected.size() - driver.recorded.size() < static_cast<std::size_t>(batch) * (streams + 1));
  }
  loop.flush();
  CHECK(driver.recorded == expected);
  CHECK(driver.largest_batch <= static_cast<std::size_t>(batch));
  CHECK(loop.timing().capacity_retries > 0);
  CHECK((loop.timing().device_bytes >= driver.largest_batch &&
         loop.timing().device_bytes <= streams * driver.largest_batch));
  CHECK(loop.timing().events == valid * std::max(passes, 1));  // without warm-up and retries
  REQUIRE(loop.timing().stages.size() == 1);
  CHECK(loop.timing().stages[0].name == "multiply");
}

TEST_CASE("a batch is reconstructed once, unless timing is asked for", "[event_loop]") {
  const auto [passes, expected] = GENERATE(std::pair(0, 5), std::pair(1, 5 + 2), std::pair(3, 15 + 2));
  FakeDriver driver;
  EventLoop<FakeDriver> loop(driver, {2, 1, passes});
  for (int i = 0; i < 10; ++i) loop.add({1});
  loop.flush();
  CHECK(driver.memory.passes == expected);
  CHECK(loop.timing().stages.at(0).events == 2);
}

TEST_CASE("each event is recorded with its own assessment, and its batch lives while it is held", "[event_loop]") {
  struct Assessor : FakeDriver {
    [[nodiscard]] static int assess(const Item& item, const Answer& answer) { return item.data + answer.value; }
    void record(const Item& /*item*/, const Answer& answer, int sum) {
      sums.push_back(sum);
      answers.push_back(&answer);
    }
    std::vector<int> sums;
    std::vector<const Answer*> answers;
  } driver;
  std::vector<std::shared_ptr<const void>> held;
  EventLoop<Assessor> loop(
      driver, {.batch = 3, .streams = 2, .on_recorded = [&](const auto& batch) { held.push_back(batch); }});
  for (int i = 0; i < 50; ++i) loop.add({i, i % 7 == 0});
  loop.flush();
  wait_for_tasks();
  REQUIRE(driver.sums.size() == 50);
  for (int i = 0; i < 50; ++i) {
    CHECK(driver.sums[i] == (i % 7 == 0 ? i : 2 * i));
    CHECK(driver.answers[i]->value == driver.sums[i] - i);
  }
}

TEST_CASE("when memory runs out the batch shrinks, then the streams, and no event is lost", "[event_loop]") {
  const int room = GENERATE(1, 2, 5, 37);
  const int streams = GENERATE(1, 3);
  const int batch = GENERATE(40, 1000);
  const int passes = GENERATE(0, 1);
  CAPTURE(room, streams, batch, passes);
  FakeDriver driver;
  driver.memory.free = room;
  std::pair used(batch, streams);
  EventLoop<FakeDriver> loop(driver, {batch, streams, passes, [&](int smaller, int fewer) {
                                        CHECK(smaller * fewer < used.first * used.second);
                                        used = {smaller, fewer};
                                      }});
  Random random(static_cast<std::uint64_t>(room));
  std::vector<std::string> expected;
  std::uint64_t valid = 0;
  for (int i = 0; i < 300; ++i) {
    const int kind = i / 70 % 2;
    const bool damaged = random.chance(0.02);
    loop.add({i, damaged, static_cast<std::size_t>(kind)});
    expected.push_back(damaged ? "bad_input0" : "ok" + std::to_string(i * (kind + 1)));
    valid += damaged ? 0 : 1;
  }
  loop.flush();
  CHECK(driver.recorded == expected);
  CHECK(loop.timing().events == valid);
  CHECK(used.first * used.second <= room);
  CHECK(used.first * used.second >= room / 3);
}

TEST_CASE("a large event that leaves no memory for its neighbours costs streams, not the batch", "[event_loop]") {
  FakeDriver driver;
  driver.memory.free = 3;
  std::pair used(0, 0);
  EventLoop<FakeDriver> loop(driver, {100, 2, 0, [&](int batch, int streams) { used = {batch, streams}; }});
  loop.add({.bytes = max_batch_bytes});
  for (int i = 0; i < 3; ++i) loop.add({i});
  loop.flush();
  CHECK(used == std::pair(100, 1));
  CHECK(driver.recorded.size() == 4);
}

TEST_CASE("an event that does not fit alone stops the loop, which names --batch", "[event_loop]") {
  FakeDriver driver;
  driver.memory.free = 0;
  EventLoop<FakeDriver> loop(driver, {100, 2});
  for (const std::size_t count : {1, 0, 0, 30}) loop.add({.event_count = count});
  CHECK_THROWS_WITH(loop.flush(), Catch::Matchers::ContainsSubstring("out of memory, even with the smallest --batch"));
  CHECK(driver.recorded.empty());
}

TEST_CASE("streams that cannot run at once take turns on the caller's thread", "[event_loop]") {
  StreamThreads threads(3, /*in_turn=*/true);
  std::vector<std::size_t> order;
  const auto job = [&, caller = std::this_thread::get_id()](std::size_t i) {
    if (std::this_thread::get_id() == caller) order.push_back(i);
    if (i == 1) throw std::runtime_error("second");
  };
  CHECK_THROWS_WITH(threads.run(job), "second");
  CHECK(order == std::vector<std::size_t>{0, 1, 2});
}

TEST_CASE("a batch is bounded by bytes too", "[event_loop]") {
  FakeDriver driver;
  EventLoop<FakeDriver> loop(driver, {1000, 1, 1});
  for (int i = 0; i < 10; ++i) {
    loop.add({.bytes = max_batch_bytes / 4});
  }
  CHECK(driver.largest_batch == 4);
  CHECK(driver.recorded.size() == 8);
}

TEST_CASE("an item may stand for many events", "[event_loop]") {
  FakeDriver driver;
  EventLoop<FakeDriver> loop(driver, {100, 1, 2});
  for (const std::size_t count : {40, 40, 30, 250}) {
    loop.add({.event_count = count});
  }
  CHECK(driver.largest_batch == 2);
  CHECK(driver.recorded.size() == 4);
  CHECK(loop.timing().events == 2 * 360);
  CHECK(loop.timing().stages.at(0).events == 80);
}

TEST_CASE("an exception on a stream's thread reaches the caller", "[event_loop]") {
  FakeDriver driver;
  EventLoop<FakeDriver> loop(driver, {1, 3});
  loop.add({1});
  loop.add({-1});
  CHECK_THROWS_WITH(loop.flush(), "negative");
}

TEST_CASE("overlapping busy times count once", "[event_loop]") {
  static double time = 0;
  BusyClock clock([] { return time; });
  for (const double edge : {1, 2, -3, 4, -5, -7, 10, -11}) {
    time = std::abs(edge);
    edge > 0 ? clock.lock() : clock.unlock();
  }
  CHECK(clock.seconds() == 7);
}

TEST_CASE("every stream has a thread, however many there are", "[event_loop]") {
  const std::vector<Stream> streams = make_streams(5);
  REQUIRE(streams.size() == 5);
  int threads = 0;
  for (const Stream& stream : streams) {
    CHECK(stream.concurrency() >= 1);
    threads += stream.concurrency();
  }
  if (Runtime::backend() == "OpenMP") {
    CHECK(threads == std::max(5, Stream().concurrency()));
  }
  CHECK_THROWS_AS(make_streams(0), std::invalid_argument);
}
