// Holds a result to the checksum of what another library gave.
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
