// SPDX-License-Identifier: Apache-2.0
#include "support/toys/lhcb/readout.hpp"

#include <algorithm>

namespace lhcb::simulation {
namespace {

using Word = std::uint32_t;

constexpr Word isolated_bit = 1U << 31U;
constexpr Word odd_sensor_bit = 1U << 23U;  // version 4

/// Removes the leading pixels that lie on `sensor` from `pixels`, and returns them.
std::span<const LitPixel> take_sensor(std::span<const LitPixel>& pixels, int sensor) {
  const auto end = std::find_if(pixels.begin(), pixels.end(), [&](const LitPixel& p) { return p.sensor() != sensor; });
  const std::span<const LitPixel> taken(pixels.begin(), end);
  pixels = pixels.subspan(taken.size());
  return taken;
}

int block_column(Word word) { return static_cast<int>(word >> 14U & 0x1FFU); }
int block_row(Word word) { return static_cast<int>(word >> 8U & 0x3FU); }

/// The super-pixel words of one sensor, in rising block column and row.
void make_words(std::span<const LitPixel> pixels, std::vector<Word>& words) {
  words.clear();
  for (const LitPixel& pixel : pixels) {
    const int bit = pixel.column() % 2 * 4 + pixel.row() % 4;
    words.push_back(static_cast<Word>(pixel.column() / 2 << 14 | pixel.row() / 4 << 8 | 1 << bit) | isolated_bit);
  }
  std::sort(words.begin(), words.end());
  std::size_t count = 0;
  for (const Word word : words) {
    if (count > 0 && words[count - 1] >> 8U == word >> 8U) {
      words[count - 1] |= word;
    } else {
      words[count++] = word;
    }
  }
  words.resize(count);
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t j = i + 1; j < count && block_column(words[j]) - block_column(words[i]) <= 1; ++j) {
      if (std::abs(block_row(words[j]) - block_row(words[i])) <= 1) {
        words[i] &= ~isolated_bit;
        words[j] &= ~isolated_bit;
      }
    }
  }
}

/// Lists in `members` the pixels connected to `seed`, and marks them as taken.
void flood(std::span<const LitPixel> pixels, std::size_t seed, std::vector<bool>& taken,
           std::vector<std::size_t>& members) {
  members.assign(1, seed);
  taken[seed] = true;
  for (std::size_t next = 0; next < members.size(); ++next) {
    const LitPixel& from = pixels[members[next]];
    // Every pixel before the seed is taken already.
    for (std::size_t i = seed; i < pixels.size() && pixels[i].sensor() == from.sensor(); ++i) {
      if (pixels[i].column() > from.column() + 1) {
        break;
      }
      if (!taken[i] && pixels[i].column() >= from.column() - 1 && std::abs(pixels[i].row() - from.row()) <= 1) {
        taken[i] = true;
        members.push_back(i);
      }
    }
  }
}

void add_cluster(std::span<const LitPixel> pixels, std::span<const std::size_t> members, const Geometry& geometry,
                 Clusters& clusters) {
  const auto hit = static_cast<std::uint32_t>(clusters.channels.size());
  int count = 0;
  int column_sum = 0;
  int row_sum = 0;
  for (const std::size_t i : members) {
    if (i == 0 || pixels[i - 1].address != pixels[i].address) {
      ++count;
      column_sum += pixels[i].column();
      row_sum += pixels[i].row();
    }
    if (pixels[i].particle != no_particle) {
      std::vector<std::uint32_t>& hits = clusters.of_particle[pixels[i].particle];
      if (hits.empty() || hits.back() != hit) {
        hits.push_back(hit);
      }
    }
  }
  const int sensor = pixels[members[0]].sensor();
  const int column = column_sum / count;
  const auto mean = [&](int sum) { return static_cast<float>(sum) / static_cast<float>(count); };
  const float u = geometry.column_centre[column] + mean(column_sum % count) * geometry.column_pitch[column];
  const float v = row_pitch * (mean(row_sum) + 0.5F);
  const auto& t = geometry.placement[sensor];
  clusters.channels.push_back(channel_type_bits | pixel_address(sensor, column, row_sum / count));
  const auto eighths = [&](int sum) { return static_cast<Word>(sum % count * 8 / count); };
  clusters.eighths.push_back({eighths(column_sum), eighths(row_sum)});
  clusters.hits.x.push_back(t[0] * u + t[1] * v + t[9]);
  clusters.hits.y.push_back(t[3] * u + t[4] * v + t[10]);
  clusters.hits.z.push_back(t[6] * u + t[7] * v + t[11]);
  clusters.hits.modules.push_back(static_cast<std::uint8_t>(sensor / sensors_per_module));
}

/// words_of(sensor, words) is called for each sensor in turn. In version 4 an odd sensor's words get `odd_bit`.
template <class WordsOf>
RawEvent pack_sensors(int bank_version, Word odd_bit, const WordsOf& words_of) {
  const int sensors_per_bank = bank_version == 4 ? 2 : 1;
  RawEvent event;
  std::vector<Word> words;
  for (int bank = 0; bank < sensor_count / sensors_per_bank; ++bank) {
    for (int part = 0; part < sensors_per_bank; ++part) {
      words_of(bank * sensors_per_bank + part, words);
      if (bank_version < 4) {
        event.words.push_back(static_cast<Word>(words.size()));
      }
      for (const Word word : words) {
        event.words.push_back(part == 1 ? word | odd_bit : word);
      }
    }
    event.bank_offsets.push_back(static_cast<Word>(event.words.size()));
    event.sources.push_back(static_cast<std::uint16_t>(bank));
    event.versions.push_back(static_cast<std::uint8_t>(bank_version));
  }
  return event;
}

}  // namespace

RawEvent pack_banks(std::span<const LitPixel> pixels, int bank_version) {
  return pack_sensors(bank_version, odd_sensor_bit,
                      [&](int sensor, std::vector<Word>& words) { make_words(take_sensor(pixels, sensor), words); });
}

RawEvent pack_retina_banks(const Clusters& clusters, int bank_version) {
  constexpr Word isolated = 1U << 30U;          // in all, so that no word is 0
  const Word bits = bank_version == 2 ? 3 : 2;  // of a fraction
  std::size_t next = 0;
  RawEvent event = pack_sensors(bank_version, 1U << 22U, [&](Word sensor, std::vector<Word>& words) {
    for (words.clear(); next < clusters.channels.size() && (clusters.channels[next] >> 18U & 0xFFU) == sensor; ++next) {
      const Word column = (clusters.channels[next] >> 8U & 0x3FFU) << 3U | clusters.eighths[next][0];
      const Word row = (clusters.channels[next] & 0xFFU) << 3U | clusters.eighths[next][1];
      const Word parity = bank_version == 3 ? sensor % 2 << 22U : 0;
      words.push_back(isolated | parity | column >> (3 - bits) << (8 + bits) | row >> (3 - bits));
    }
  });
  event.retina = true;
  return event;
}

Clusters find_clusters(std::span<const LitPixel> pixels, const Geometry& geometry, std::size_t particle_count) {
  Clusters clusters;
  clusters.of_particle.resize(particle_count);
  std::vector<bool> taken(pixels.size());
  std::vector<std::size_t> members;
  for (std::size_t seed = 0; seed < pixels.size(); ++seed) {
    if (!taken[seed]) {
      flood(pixels, seed, taken, members);
      add_cluster(pixels, members, geometry, clusters);
    }
  }
  return clusters;
}

}  // namespace lhcb::simulation
