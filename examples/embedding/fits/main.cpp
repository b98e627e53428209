// SPDX-License-Identifier: Apache-2.0
#include <map>
#include <string>

#include "examples.hpp"

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(Kokkos::InitializationSettings().set_disable_warnings(true));
  const std::map<std::string, bool (*)(const std::filesystem::path&)> examples{
      {"barrel", fits::barrel}, {"spectrometer", fits::spectrometer}, {"telescope", fits::telescope}};
  if (argc != 3 || !examples.contains(argv[1]))
    throw std::invalid_argument("usage: reko-fits barrel|spectrometer|telescope FOLDER");
  if (!examples.at(argv[1])(argv[2])) throw std::runtime_error("the results differ from the toy's truth");
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << "\n";
  return 1;
}
