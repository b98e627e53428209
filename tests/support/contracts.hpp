// SPDX-License-Identifier: Apache-2.0
// What every pipeline promises. A pipeline joins by calling these with a description of itself:
//
//     struct Description {
//       std::vector<Event> events;       // a few dozen that differ, none flagged
//       Event empty;
//       auto make(common::Stream&);      // a pointer to a common::Reconstructor
//       static bool same(a, b);          // two events' results, bit for bit
//       static Capacities used(results); // exactly what these results fill
//       std::vector<Quantity> outputs;    // those that the pipeline estimates
//     };
#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "support/app/stream_space.hpp"
#include "support/catch.hpp"
#include "support/device.hpp"
#include "support/tool_events.hpp"

namespace reko::test {

using Capacities = std::map<Quantity, std::size_t>;

template <class Event>
std::vector<const Event*> pointers_to(const std::vector<Event>& events) {
  std::vector<const Event*> pointers;
  pointers.reserve(events.size());
  for (const Event& event : events) pointers.push_back(&event);
  return pointers;
}

template <class Reconstructor, class Events>
void pack_with(Reconstructor& reconstructor, const Events& events, const Capacities& capacities) {
  reconstructor.pack(events);
  for (const auto& [quantity, rows] : capacities) reconstructor.set_capacity(quantity, rows);
}

/// One pass over the packed batch, without growing.
template <class Reconstructor>
auto one_pass(Reconstructor& reconstructor, const common::Stream& stream) {
  reconstructor.upload();
  reconstructor.reconstruct();
  reconstructor.download();
  stream.wait();
  return reconstructor.unpack();
}

template <class Reconstructor>
auto until_it_fits(Reconstructor& reconstructor, const common::Stream& stream) {
  auto results = one_pass(reconstructor, stream);
  while (reconstructor.grow()) results = one_pass(reconstructor, stream);
  return results;
}

template <class Pipeline, class Event>
auto results_of(const Pipeline& pipeline, const std::vector<Event>& events, std::size_t batch = 1000,
                common::Stream stream = {}) {
  const auto reconstructor = pipeline.make(stream);
  const auto all = pointers_to(events);
  decltype(reconstructor->unpack()) results;
  for (std::size_t first = 0; first < all.size(); first += batch) {
    reconstructor->pack(std::span(all).subspan(first, std::min(batch, all.size() - first)));
    for (auto& result : until_it_fits(*reconstructor, stream)) results.push_back(std::move(result));
  }
  return results;
}

template <class Pipeline, class Results>
bool all_same(const Results& a, const Results& b) {
  return std::ranges::equal(a, b, Pipeline::same);
}

template <class Pipeline>
void check_no_allocation_or_fence(const Pipeline& pipeline) {
  common::Stream stream;
  const auto reconstructor = pipeline.make(stream);
  const auto events = pointers_to(pipeline.events);
  reconstructor->pack(events);
  one_pass(*reconstructor, stream);

  const ToolEvents seen;
  reconstructor->pack(std::span(events).subspan(1));
  reconstructor->upload();
  const int copy_fences = seen.fences;
  const int copy_kernels = seen.unlabelled_kernels;
  reconstructor->reconstruct();
  CHECK(seen.fences == copy_fences);
  CHECK(seen.kernels > 0);
  CHECK(seen.unlabelled_kernels == copy_kernels);
  reconstructor->download();
  CHECK(seen.allocations == 0);
  CHECK(seen.copies == 2);
  if (!detail::is_host<Exec>) CHECK(seen.fences == 0);  // on a CPU, Kokkos' copy fences, at no cost

  const int fences = seen.fences;
  const Block<Memory> block("to show that the counters count", 1);
  stream.wait();
  CHECK(seen.allocations == 1);
  CHECK(seen.fences > fences);
}

template <class Pipeline>
void check_same_output(const Pipeline& pipeline) {
  const auto expected = results_of(pipeline, pipeline.events);
  for (const std::size_t batch : {1, 7})
    CHECK(all_same<Pipeline>(results_of(pipeline, pipeline.events, batch), expected));

  auto reversed = results_of(pipeline, decltype(pipeline.events)(pipeline.events.rbegin(), pipeline.events.rend()));
  std::ranges::reverse(reversed);
  CHECK(all_same<Pipeline>(reversed, expected));

  // On a CPU each of several streams has fewer threads, down to one.
  for (const int streams : {2, 64}) {
    CHECK(all_same<Pipeline>(results_of(pipeline, pipeline.events, 1000, common::make_streams(streams).back()),
                             expected));
  }

  common::Stream stream;
  const auto reconstructor = pipeline.make(stream);
  reconstructor->pack(pointers_to(pipeline.events));
  until_it_fits(*reconstructor, stream);
  const Span<std::byte, Memory> memory(reconstructor->working_memory().data(), reconstructor->working_memory().size());
  for (const auto& junk : {std::vector(memory.size(), std::byte{0}), std::vector(memory.size(), std::byte{0xFF}),
                           read(Pool().junk<std::byte>(memory.size()))}) {
    write(memory, junk);
    CHECK(all_same<Pipeline>(one_pass(*reconstructor, stream), expected));
  }
}

template <class Pipeline>
void check_capacities(const Pipeline& pipeline) {
  const auto expected = results_of(pipeline, pipeline.events);
  const auto events = pointers_to(pipeline.events);
  common::Stream stream;
  const auto reconstructor = pipeline.make(stream);
  pack_with(*reconstructor, events, Pipeline::used(expected));
  CHECK(all_same<Pipeline>(one_pass(*reconstructor, stream), expected));

  for (const auto output : pipeline.outputs) {
    auto capacities = Pipeline::used(expected);
    --capacities.at(output);
    pack_with(*reconstructor, events, capacities);
    auto one_over = one_pass(*reconstructor, stream);
    CHECK(one_over.back().status == "overflow");
    one_over.back() = expected.back();
    CHECK(all_same<Pipeline>(one_over, expected));

    capacities.at(output) = 0;
    pack_with(*reconstructor, events, capacities);
    CHECK(all_same<Pipeline>(until_it_fits(*reconstructor, stream), expected));
    for (const Quantity own : pipeline.outputs) CHECK(reconstructor->capacity(own) == Pipeline::used(expected).at(own));
  }
}

template <class Pipeline>
void check_empty_events(const Pipeline& pipeline) {
  const auto& events = pipeline.events;
  const auto alone = results_of(pipeline, std::vector{events[0], events[1], pipeline.empty}, 1);
  CHECK(alone[2].status == "ok");
  for (const auto& used : Pipeline::used(std::vector{alone[2]})) CHECK(used.second == 0);
  CHECK(all_same<Pipeline>(
      results_of(pipeline, std::vector{pipeline.empty, events[0], pipeline.empty, events[1], pipeline.empty}),
      std::vector{alone[2], alone[0], alone[2], alone[1], alone[2]}));

  common::Stream stream;
  const auto reconstructor = pipeline.make(stream);
  reconstructor->pack({});
  CHECK(one_pass(*reconstructor, stream).empty());
}

template <class Pipeline>
void check_contracts(const Pipeline& pipeline) {
  SECTION("after warm-up a batch is two copies and kernels, with no allocation or fence") {
    check_no_allocation_or_fence(pipeline);
  }
  SECTION("the output does not depend on batch, neighbours, threads or junk") { check_same_output(pipeline); }
  SECTION("capacities may be exactly full, and one over flags one event") { check_capacities(pipeline); }
  SECTION("events and batches may be empty") { check_empty_events(pipeline); }
}

}  // namespace reko::test
