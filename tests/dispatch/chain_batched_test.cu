#include "support/chain_property.cuh"

TEST_CASE("On batches, any two or three steps in a chain equal those steps one by one") {
  chains::require_chains_equal_their_steps<chains::batched>();
}
