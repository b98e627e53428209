// SPDX-License-Identifier: Apache-2.0
// Every format that a driver or an example reads. One that is listed here is tested with the others, and has a fuzzer.
#pragma once

#include "alice/format_cases.hpp"
#include "cms/format_cases.hpp"
#include "lhcb/format_cases.hpp"
#include "mu3e/format_cases.hpp"
#include "silicon/format_cases.hpp"
#include "surfaces/format_cases.hpp"

namespace common::test {

inline const FormatCases& all_formats() {
  static const FormatCases all = [] {
    FormatCases joined;
    for (const auto cases_of :
         {alice::test::format_cases, cms::test::format_cases, lhcb::test::format_cases, lhcb::test::model_cases,
          mu3e::test::format_cases, silicon::test::format_cases, surfaces::test::format_cases}) {
      for (FormatCase& format : cases_of()) joined.push_back(std::move(format));
    }
    return joined;
  }();
  return all;
}

inline const FormatCase& format_named(const std::string& name) {
  const auto found = std::ranges::find(all_formats(), name, &FormatCase::name);
  return all_formats().at(static_cast<std::size_t>(found - all_formats().begin()));
}

}  // namespace common::test
