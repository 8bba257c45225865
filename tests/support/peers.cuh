// What other libraries gave: checksums to hold a result to, and a few values.
#pragma once

#include <map>
#include <string>

#include "testing.cuh"

inline void require_as_peer(const std::string& name, const raw_picture& got) {
  static const std::map<std::string, std::uint32_t> expected{
#include "peer_results.inc"
  };
  std::uint32_t total = 0;
  for (const std::uint8_t byte : got.bytes) total = total * 31 + byte + 1;
  CAPTURE(name);
  CHECK(total == expected.at(name));
}

inline const std::vector<double>& peer_values(const std::string& name) {
  static const std::map<std::string, std::vector<double>> all{
#include "peer_frames.inc"
  };
  return all.at(name);
}

inline std::vector<std::uint8_t> peer_bytes(const std::string& name) {
  return {peer_values(name).begin(), peer_values(name).end()};
}
