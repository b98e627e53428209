// SPDX-License-Identifier: Apache-2.0
#include "support/app/inputs.hpp"

#include <algorithm>
#include <iostream>
#include <set>
#include <system_error>
#include <vector>

#include "support/io/decompressor.hpp"
#include "support/io/text.hpp"

namespace common {
namespace {

namespace fs = std::filesystem;

class InputWalk {
 public:
  InputWalk(const InputFilter& filter, const FileReader& read, const ProblemSink& on_problem)
      : filter_(&filter), read_(&read), on_problem_(&on_problem) {}

  void read_file(const fs::path& file, bool named_by_user) {
    found_something_ = read_input_file(file, named_by_user, *read_, *on_problem_) || found_something_;
  }

  void read_folder(const fs::path& root) {
    std::vector<std::string> pending;  // the next is last
    push_entries(root, pending);
    while (!pending.empty()) {
      const fs::path path = pending.back();
      pending.pop_back();
      std::error_code ignored;  // a broken link is tried as a file, so that it is named
      const fs::file_status status = fs::status(path, ignored);
      if (fs::is_other(status) || !(*filter_)(path, fs::is_directory(status))) {
        continue;
      }
      if (fs::is_directory(status)) {
        push_entries(path, pending);
      } else {
        read_file(path, false);
      }
    }
    if (!found_something_) {
      (*on_problem_)(barren_folder(root));
    }
  }

 private:
  void push_entries(const fs::path& folder, std::vector<std::string>& pending) {
    std::error_code error;
    if (const fs::path real = fs::canonical(folder, error); !error && !entered_.insert(real).second) {
      return;  // a link has led back here
    }
    std::vector<std::string> names;
    for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
      names.push_back(entry->path().filename().string());
    }
    if (error) {
      report(folder, "cannot list: " + error.message());
    }
    std::sort(names.rbegin(), names.rend(), natural_less);
    for (const std::string& name : names) {
      if (!name.starts_with('.')) {
        pending.push_back((folder / name).string());
      }
    }
  }

  void report(const fs::path& file, const std::string& cause) {
    found_something_ = true;
    (*on_problem_)({Problem::Kind::unreadable, file, cause});
  }

  const InputFilter* filter_;
  const FileReader* read_;
  const ProblemSink* on_problem_;
  std::set<fs::path> entered_;
  bool found_something_ = false;
};

}  // namespace

bool read_input_file(const fs::path& file, bool named_by_user, const FileReader& read, const ProblemSink& on_problem) {
  try {
    return read(file) > 0;
  } catch (const NotAnEvent& error) {
    if (!named_by_user) {
      if (dynamic_cast<const HeaderlessTable*>(&error) != nullptr) {
        std::cerr << "warning: " + printable(file.string() + " is passed over: " + error.what()) + "\n";
      }
      return false;
    }
    on_problem({Problem::Kind::unreadable, file, error.what()});
  } catch (const FormatError& error) {
    on_problem({Problem::Kind::unreadable, file, error.what()});
  } catch (const InputError& error) {
    on_problem({Problem::Kind::unreadable, error.file(), error.cause()});
  }
  return true;
}

Problem barren_folder(const fs::path& folder) {
  return {Problem::Kind::unreadable, folder, "the folder holds no events"};
}

void read_input(const fs::path& input, const InputFilter& filter, const FileReader& read,
                const ProblemSink& on_problem) {
  InputWalk walk(filter, read, on_problem);
  std::error_code ignored;
  if (fs::is_directory(input, ignored)) {
    walk.read_folder(input);
  } else {
    walk.read_file(input, true);
  }
}

std::vector<fs::path> list_files(std::span<const fs::path> inputs, const InputFilter& filter) {
  std::vector<fs::path> files;
  const auto note = [&](const fs::path& file) { return files.emplace_back(file), std::size_t{1}; };
  for (const fs::path& input : inputs) read_input(input, filter, note, [](const Problem& /*problem*/) {});
  return files;
}

fs::path plain_name(const fs::path& file) {
  const bool is_packed = std::ranges::count(codecs, lower_case(file.extension().string()), &Codec::extension) > 0;
  return is_packed ? file.stem() : file.filename();
}

std::optional<fs::path> find_plain_or_packed(const fs::path& file) {
  std::error_code absent;
  if (fs::exists(file, absent)) return file;
  for (const Codec& codec : codecs) {
    if (fs::path packed = fs::path(file).concat(codec.extension); fs::exists(packed, absent)) return packed;
  }
  return std::nullopt;
}

std::string plain_extension(const fs::path& file) { return lower_case(plain_name(file).extension().string()); }

std::optional<fs::path> find_near(const fs::path& file, const fs::path& relative) {
  const fs::path folder = file.parent_path();
  const bool has_plain_name = !folder.empty() && folder.filename() != "." && folder.filename() != "..";
  for (const fs::path& place : {folder, has_plain_name ? folder.parent_path() : folder / ".."}) {
    if (auto found = find_plain_or_packed(place / relative)) return found;
  }
  return std::nullopt;
}

}  // namespace common
