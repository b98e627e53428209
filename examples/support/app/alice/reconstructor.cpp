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
    std::vector<EventResult> results(output().status.size());
    for (std::size_t event = 0; event < results.size(); ++event)
      results[event] = pipeline.unpack(input, output(), event);
    return results;
  }
};

}  // namespace

std::unique_ptr<Reconstructor> make_reconstructor(const common::Stream& stream, const Settings& settings) {
  return std::make_unique<Steps>(stream, common::execution_space(stream), settings);
}

}  // namespace alice
