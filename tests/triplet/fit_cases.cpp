// SPDX-License-Identifier: Apache-2.0
#include "triplet/fit_cases.hpp"

#include <fstream>
#include <nlohmann/json.hpp>

namespace reko::test {

std::vector<FitCase> read_fit_cases(const std::filesystem::path& file) {
  const auto document = nlohmann::json::parse(std::ifstream(file));
  std::vector<FitCase> cases;
  for (const auto& entry : document.at("cases")) {
    const auto values = [&](const char* name) {
      const auto& v = entry.at(name);
      return FitCase::Values{v.at("k"), v.at("sigma_k"), v.at("chi2"), v.at("phi0"), v.at("theta0")};
    };
    const bool angles_given = entry.contains("sigma_ms");
    const auto& given = entry.at(angles_given ? "sigma_ms" : "x_over_x0");
    std::vector<double> scattering{0};
    for (std::size_t i = 0; i + 2 < entry.at("hits").size(); ++i) {
      scattering.push_back(given.is_array() ? given.at(i) : given);
    }
    scattering.push_back(0);
    cases.push_back({entry.at("id").dump() + " " + entry.at("tag").get<std::string>(), entry.at("hits"), entry.at("bz"),
                     angles_given, scattering, values("linear"), values("exact"), values("tol_float64"),
                     values("tol_float32"), values("tol_exact")});
  }
  return cases;
}

}  // namespace reko::test
