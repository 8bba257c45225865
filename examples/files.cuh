// Image files and captions for the examples, through stb.
#pragma once

#include <gpuimg/memory/image.cuh>
#include <string>

/// Throws a message that names the file.
std::string read_file(const std::string& path);

/// Reads a PNG or JPEG. Throws a message that names the file.
gpuimg::host_image<uchar4> read_image(const std::string& path);

void write_png(const std::string& path,
               gpuimg::host_view<const uchar3> image);

/// Writes `text` in white, with its top left at `corner`.
void write_caption(gpuimg::host_view<uchar3> image, gpuimg::point corner,
                   std::string text);
