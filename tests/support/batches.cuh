// Batches made of the parts of one picture.
#pragma once

#include "testing.cuh"

/// The images of `height` rows that lie one below the other in `view`.
template <class View>
auto stacked(View view, int height) {
  return gi::batch_view(view.subview({0, 0, view.size().width, height}), view.size().height / height,
                        view.pitch() * height);
}

template <class View>
auto listed(View view, const std::vector<gi::rect>& areas) {
  std::vector<View> all;
  for (const gi::rect area : areas) all.push_back(view.subview(area));
  return gi::view_list<View>(all.data(), int(all.size()));
}

template <class P>
picture<P> part_of(const picture<P>& whole, gi::rect area) {
  return draw({area.width, area.height}, [&](int x, int y) { return whole(area.x + x, area.y + y); });
}

/// The size, as an image of bytes, of an NV12 frame whose chroma follows its luma.
inline gi::extent frame_bytes(gi::extent size) {
  return {(size.width + 1) / 2 * 2, size.height + (size.height + 1) / 2};
}
