// SPDX-License-Identifier: Apache-2.0
#include "support/app/alice/reconstructor.hpp"

#include "alice/pipeline.hpp"
#include "support/app/session_steps.hpp"

namespace alice {

struct Reconstructor::State final : common::SessionSteps<Pipeline<common::Exec>, Input> {
  using SessionSteps::SessionSteps;
};

Reconstructor::Reconstructor(common::Stream& stream, const Settings& settings)
    : common::Reconstructor(std::make_unique<State>(stream, common::execution_space(stream), settings)) {}

void Reconstructor::pack(Events events) {
  auto& s = state<State>();
  s.input = s.pipeline.pack(s.session, events);
  s.prepare();
}

std::vector<EventResult> Reconstructor::unpack() const {
  auto& s = state<State>();
  const auto& output = s.output();
  std::vector<EventResult> results;
  results.reserve(output.status.size());
  for (std::size_t event = 0; event < output.status.size(); ++event)
    results.push_back(s.pipeline.unpack(s.input, output, event));
  return results;
}

}  // namespace alice
