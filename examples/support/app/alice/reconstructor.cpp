// SPDX-License-Identifier: Apache-2.0
#include "alice/pipeline.hpp"

namespace alice {
namespace {

struct Steps final : common::SessionSteps<Reconstructor, Pipeline<common::Exec>, Input> {
  using SessionSteps::SessionSteps;

  void pack(Events events) override {
    input = pipeline.pack(session, events);
    prepare();
  }
  std::vector<EventResult> unpack() override {
    const auto& out = output();
    std::vector<EventResult> results(out.status.size());
    common::for_each_index(results.size(), [&](std::size_t e) { results[e] = pipeline.unpack(input, out, e); });
    return results;
  }
};

}  // namespace

std::unique_ptr<Reconstructor> make_reconstructor(const common::Stream& stream, const Settings& settings) {
  return std::make_unique<Steps>(stream, common::execution_space(stream), settings);
}

}  // namespace alice
