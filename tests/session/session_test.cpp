// SPDX-License-Identifier: Apache-2.0
#include <algorithm>
#include <cstdint>
#include <memory_resource>
#include <numeric>
#include <reko/session/session.hpp>
#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/device.hpp"
#include "support/tool_events.hpp"

namespace reko::test {

template <template <class> class Field>
struct NumberFields {
  Field<Index> value;
  Field<std::uint8_t> unused;
};

namespace {

using Events = std::vector<std::vector<Row<NumberFields>>>;
using Numbers = ConstRagged<NumberFields, Memory>;

struct CountRepeats {
  static constexpr const char* label = "reko::test::count_repeats";
  ConstRagged<NumberFields, AnyMemory> numbers;
  Index* counts;

  KOKKOS_FUNCTION void operator()(std::size_t event) const {
    counts[event] = 0;
    for (std::size_t i = 0; i < numbers[event].size(); ++i) counts[event] += numbers[event].value[i];
  }
};

struct WriteRepeats {
  static constexpr const char* label = "reko::test::write_repeats";
  ConstRagged<NumberFields, AnyMemory> numbers;
  Ragged<NumberFields, AnyMemory> repeated;
  kernel::AnyStatus status;

  KOKKOS_FUNCTION void operator()(std::size_t event) const {
    if (!kernel::is_ok(status, event)) return;
    for (std::size_t i = 0, row = 0; i < numbers[event].size(); ++i) {
      for (Index k = 0; k < numbers[event].value[i]; ++k) repeated[event].set_row(row++, numbers[event].row(i));
    }
  }
};

/// Writes each number n, n times.
Ragged<NumberFields, Memory> repeat_into(const Batch<Exec>& b, const Numbers& numbers, std::size_t capacity) {
  const auto status = b.status(numbers.segments());
  const auto repeated = b.ragged<NumberFields>(status.size(), capacity);
  b.stage("repeat", status.size() * sizeof(Index), [&](const Workspace<Memory>& work) {
    auto* const counts = reinterpret_cast<Index*>(work.data());
    kernel::launch_range(b.exec(), status.size(), CountRepeats{numbers, counts});
    kernel::allot(b.exec(), status, kernel::allotment(counts, repeated, Quantity::rows));
    kernel::launch_range(b.exec(), status.size(), WriteRepeats{numbers, repeated, status});
  });
  return repeated;
}

Ragged<NumberFields, Memory> repeat(const Batch<Exec>& b, const Numbers& numbers) {
  return repeat_into(b, numbers, b.capacity({"repeat", Quantity::rows, 1, 0}, numbers.rows.size()));
}

Ragged<NumberFields, Memory> repeat_twice(const Batch<Exec>& b, const Numbers& numbers) {
  return repeat(b, repeat(b, numbers));
}

Events random_events(Random& random, std::size_t count, Index max_value) {
  Events events(count);
  for (auto& event : events) {
    for (Index size = below(random, 40); size > 0; --size) event.push_back({below(random, max_value + 1), 0});
  }
  return events;
}

std::vector<std::vector<Index>> expected(const Events& events, int times = 1) {
  std::vector<std::vector<Index>> all(events.size());
  for (std::size_t e = 0; e < events.size(); ++e) {
    for (const auto& row : events[e])
      all[e].insert(all[e].end(), times == 1 ? row.value : row.value * row.value, row.value);
  }
  return all;
}

template <class Result>
std::vector<std::vector<Index>> values_of(const Result& result) {
  std::vector<std::vector<Index>> all(result.segments());
  for (std::size_t e = 0; e < all.size(); ++e) all[e].assign(result[e].value, result[e].value + result[e].size());
  return all;
}

TEST_CASE("A Session gives each batch its whole result, however its outputs must grow", "[session]") {
  Random random(1);
  Session session;
  for (int batch = 0; batch < 30; ++batch) {
    const Events events = random_events(random, below(random, 12), below(random, 3 + batch));
    auto job = session.submit(repeat_twice, session.input<NumberFields>(events));
    CHECK(values_of(job.result()) == expected(events, 2));
    REQUIRE(job.status().size() == events.size());
    CHECK(std::count(job.status().fault, job.status().fault + events.size(), Fault::ok) == std::ssize(events));
  }
}

TEST_CASE("A steady Session allocates nothing, and copies once each way", "[session]") {
  Random random(2);
  const Events events = random_events(random, 20, 9);
  const std::vector<float> more(1000);
  const auto pipeline = [](const Batch<Exec>& b, const Numbers& numbers, const auto& /*more*/) {
    return repeat(b, numbers);
  };
  Session session;
  const auto run = [&] {
    return values_of(session.submit(pipeline, session.input<NumberFields>(events), std::span(more)).result());
  };
  for (int warm_up = 0; warm_up < 2; ++warm_up) run();
  const ToolEvents seen;
  CHECK(run() == expected(events));
  CHECK(seen.allocations == 0);
  CHECK(seen.copies == 2);
}

TEST_CASE("Only the columns that a pipeline returns are copied, and its inputs come back as they are", "[session]") {
  const Events events{{{3, 0}, {1000, 0}}};
  const auto pipeline = [](const Batch<Exec>& b, const Numbers& numbers) {
    const auto repeated = repeat_into(b, numbers, 100000);
    return std::tuple(repeated.offsets, numbers, 7);
  };
  Session session;
  auto job = session.submit(pipeline, session.input<NumberFields>(events));
  const auto [offsets, numbers, seven] = job.result();
  CHECK((offsets[1] == 1003 && numbers.rows.value[1] == 1000 && seven == 7));
  CHECK(job.result_bytes() <= 7 * 128);
  CHECK(job.working_memory().size() >= 500000);
}

TEST_CASE("Inputs and other columns on the device come back as the kernels left them", "[session]") {
  Pool pool;
  const auto pipeline = [own = pool.hold<Index>({5, 6})](const Batch<Exec>& b,
                                                         const Ragged<NumberFields, Memory>& numbers) {
    b.stage("fill", [&] { kernel::launch_range(b.exec(), 1, detail::FillWith<Index>{numbers.rows.value, 7}); });
    return std::pair(numbers, own);
  };
  Session session;
  std::ignore = session.input<NumberFields>(1, 10000);
  session.discard_inputs();
  auto job = session.submit(pipeline, session.input<NumberFields>(Events{{{1, 0}}}));
  CHECK((job.result().first.rows.value[0] == 7 && job.result().second[1] == 6));
  CHECK(job.input_bytes() < 1000);
}

TEST_CASE("An output of a fixed size keeps its overflow, and the other events their results", "[session]") {
  const Events events{{{2, 0}}, {{50, 0}}, {{3, 0}}};
  const auto pipeline = [](const Batch<Exec>& b, const Numbers& numbers) {
    return repeat_into(b, repeat(b, numbers), 13);
  };
  Session session;
  auto job = session.submit(pipeline, session.input<NumberFields>(events));
  CHECK(values_of(job.result()) == expected({events[0], {}, events[2]}, 2));
  CHECK((job.status().fault[1] == Fault::overflow && job.status().needed[1] == 2500));

  std::vector<std::size_t> capacities;
  for (int batch = 0; batch < 3; ++batch) {
    job = session.submit(pipeline, session.input<NumberFields>(events));
    std::ignore = job.result();
    capacities.push_back(job.capacity(Quantity::rows));
  }
  CHECK((capacities[0] < 6000 && capacities[2] == capacities[0]));  // nothing is learned from what never fits
}

TEST_CASE("A branch's faults leave the batch's status alone", "[session]") {
  const auto pipeline = [](const Batch<Exec>& b, const Numbers& numbers) {
    const auto repeated = repeat(b, numbers);
    const Batch<Exec> own = b.branch();
    repeat_into(own, numbers, 0);
    return std::pair(repeated, own.status());
  };
  const Events events{{{1, 0}}};
  Session session;
  auto job = session.submit(pipeline, session.input<NumberFields>(events));
  CHECK(values_of(job.result().first) == expected(events));
  CHECK((job.status().fault[0] == Fault::ok && job.result().second.fault[0] == Fault::overflow));
}

TEST_CASE("Several batches are in flight, and a Job ends when its stream is taken", "[session]") {
  Random random(3);
  Session session(std::vector<Exec>(3));
  std::vector<Events> batches;
  std::vector<decltype(session.submit(repeat, session.input<NumberFields>(Events{})))> jobs;
  for (std::size_t i = 0; i < 10; ++i) {
    if (i >= 3) CHECK(values_of(jobs[i - 3].result()) == expected(batches[i - 3]));
    batches.push_back(random_events(random, 5, 6));
    jobs.push_back(session.submit(repeat, session.input<NumberFields>(batches.back())));
    if (i >= 3) CHECK_THROWS_AS(jobs[i - 3].result(), std::logic_error);
  }
}

TEST_CASE("A Job runs again on its refilled input", "[session]") {
  Session session;
  const auto input = session.input<NumberFields>(Events{{{1, 0}, {2, 0}}});
  auto job = session.submit(repeat, input);
  for (const Index value : {1U, 0U, 1U, 0U, 30U, 7U, 8U, 9U}) {
    std::ignore = job.result();
    input.rows.value[0] = value;
    job.resubmit();
    CHECK(values_of(job.result()) == expected({{{value, 0}, {2, 0}}}));
  }
}

TEST_CASE("Stages have the names of their calls, or the ones that they are given", "[session]") {
  const auto pipeline = [](const Batch<Exec>& b, const Numbers& numbers) {
    return repeat_twice(b.named("both"), repeat(b, numbers));
  };
  Session session;
  auto job = session.prepare(pipeline, session.input<NumberFields>(Events(2)));
  std::vector<std::string> names;
  job.upload();
  job.enqueue([&](std::string_view name) { names.emplace_back(name); });
  CHECK(names == std::vector<std::string>{"repeat", "both"});
}

template <class Space>
class CountingResource : public std::pmr::memory_resource {
 public:
  std::size_t held = 0;

 private:
  void* do_allocate(std::size_t bytes, std::size_t /*alignment*/) override {
    held += bytes;
    return Kokkos::kokkos_malloc<Space>(bytes);
  }
  void do_deallocate(void* data, std::size_t bytes, std::size_t /*alignment*/) override {
    held -= bytes;
    Kokkos::kokkos_free<Space>(data);
  }
  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
};

TEST_CASE("A Session takes a framework's memory, Views and spans", "[session]") {
  const Kokkos::View<Index*, Memory> on_device("values", 2);
  const Kokkos::View<Index*, Kokkos::HostSpace> offsets("offsets", 2);
  write(Span<Index, Memory>(on_device), {4, 2});
  offsets[1] = 2;
  const std::vector<std::uint8_t> bytes(2);
  const auto pipeline = [](const Batch<Exec>& b, const auto& starts, const auto& values, const auto& unused) {
    return repeat(b, {starts, {{values.data(), unused.data()}, values.size()}});
  };
  CountingResource<Memory> device;
  CountingResource<HostMemoryOf<Exec>> host;
  {
    Session session(Exec{}, {&device, &host});
    auto job = session.submit(pipeline, offsets, on_device, std::span(bytes));
    CHECK(values_of(job.result()) == expected({{{4, 0}, {2, 0}}}));
    CHECK(device.held >= job.working_memory().size() + job.input_bytes());
    CHECK(host.held >= job.result_bytes() + job.input_bytes());
  }
  CHECK(device.held + host.held == 0);
}

TEST_CASE("A Mirror's constants outlast its host side", "[session]") {
  CountingResource<Memory> device;
  CountingResource<HostMemoryOf<Exec>> host;
  Mirror mirror(Allocator{&device, &host});
  const auto values = mirror.cut([](auto& carver) { return carver.template span<Index>(1); });
  values[0] = 7;
  const auto on_device = mirror.on_device(values);
  mirror.upload(Exec{});
  Exec{}.fence();
  mirror.free_host();
  CHECK(host.held == 0);
  CHECK(device.held > 0);
  CHECK(read(on_device) == std::vector<Index>{7});
}

TEST_CASE("Misuse of a Session is caught, and it goes on afterwards", "[session]") {
  const Events events{{{2, 0}}};
  Session session;
  const auto old = session.input<NumberFields>(events);
  std::ignore = session.submit(repeat, old);
  CHECK_THROWS_AS(session.submit(repeat, old), std::invalid_argument);

  std::size_t calls = 0;
  const auto changes = [&calls](const Batch<Exec>& b) { return b.span<float>(++calls); };
  CHECK_THROWS_AS(session.submit(changes), std::logic_error);
  const auto two_sizes = [](const Batch<Exec>& b) { return b.status(b.status(1).size() + 1); };
  CHECK_THROWS_AS(session.submit(two_sizes), std::invalid_argument);

  CHECK(values_of(session.submit(repeat, session.input<NumberFields>(events)).result()) == expected(events));
}

}  // namespace
}  // namespace reko::test
