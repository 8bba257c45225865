// Compares a run's times with those that an earlier run printed with --tsv.
#pragma once

#include <istream>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace bench {

/// gpuimg's microseconds, by case.
using times = std::map<std::string, double>;

/// Runs differ by less than this on a quiet GPU.
inline constexpr double tolerated_slowdown = 0.03;

/// Throws if `tsv` is not what --tsv prints. Messages call it `name`.
inline times read_times(std::istream& tsv, const std::string& name) {
  times found;
  int number = 1;
  for (std::string line; std::getline(tsv, line); ++number) {
    std::istringstream fields(line);
    std::string who;
    std::string which;
    double time = 0;
    if (!(fields >> who)) continue;
    if (!(fields >> which >> time) || time <= 0 || !(fields >> std::ws).eof())
      throw std::runtime_error(name + ", line " + std::to_string(number) + ": expected who, a case and a time over 0");
    if (who == "gpuimg") found[which] = time;
  }
  if (found.empty()) throw std::runtime_error("cannot read any time of gpuimg from " + name);
  return found;
}

struct slowdown {
  std::string name;
  double before;
  double now;
};

struct comparison {
  std::vector<slowdown> slower;
  int compared = 0;  ///< How many cases both runs have.
};

inline comparison compare(const times& before, const times& now) {
  comparison result;
  for (const auto& [name, time] : now) {
    if (!before.contains(name)) continue;
    ++result.compared;
    if (time > before.at(name) * (1 + tolerated_slowdown)) result.slower.push_back({name, before.at(name), time});
  }
  return result;
}

}  // namespace bench
