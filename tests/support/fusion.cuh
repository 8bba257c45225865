// Fusion changes no bit: `picture >> step` runs one step by itself.
#pragma once

#include "testing.cuh"

/// Requires a chain to equal both its steps run one by one and its own pixel-by-pixel form.
template <class P, class... Steps>
void require_fused_equals_steps(const picture<P>& source, const Steps&... steps) {
  const auto fused = source >> (... | steps);
  if constexpr (sizeof...(steps) > 1) require_same(fused, (source >> ... >> steps));

  gi::host_image<P> copy(source.size);
  std::memcpy(copy.data(), source.bytes.data(), source.bytes.size());
  require_same(fused, draw(fused.size, (copy | ... | steps)));
}
