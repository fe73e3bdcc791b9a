// Tells a file's format from its first bytes.
#pragma once

#include <pitchkit/io/bmp_decoder.hpp>
#include <pitchkit/io/jpeg_decoder.hpp>
#include <pitchkit/io/netpbm_decoder.hpp>
#include <pitchkit/io/png_decoder.hpp>

namespace pitchkit::detail::io {

/// Throws an `IoError` that says what a file which no decoder takes is, judging by its first bytes.
[[noreturn]] inline void fail_unreadable(std::string_view start) {
  using namespace std::string_view_literals;
  struct Signature {
    std::size_t offset;
    std::string_view bytes;
    const char* format;
  };
  constexpr Signature known[] = {
      {0, "II*\0"sv, "TIFF"},     {0, "MM\0*"sv, "TIFF"},    {0, "II+\0"sv, "TIFF"},       {0, "MM\0+"sv, "TIFF"},
      {8, "WEBP", "WebP"},        {0, "GIF8", "GIF"},        {4, "ftypavi", "AVIF"},       {4, "ftyphei", "HEIC"},
      {4, "ftypmif1", "HEIF"},    {4, "jP  ", "JPEG 2000"},  {0, "\xff\x4f", "JPEG 2000"}, {4, "JXL ", "JPEG XL"},
      {0, "\xff\x0a", "JPEG XL"}, {0, "v/1\x01", "OpenEXR"}, {0, "#?R", "Radiance HDR"},   {0, "8BPS", "Photoshop PSD"},
      {0, "%PDF", "PDF"},         {0, "P1", "PBM"},          {0, "P2", "plain-text PGM"},  {0, "P3", "plain-text PPM"},
      {0, "P4", "PBM"},           {0, "P7", "PAM"}};

  if (start.empty()) fail<IoError>("the file is empty");
  for (const auto& [offset, bytes, format] : known) {
    if (start.substr(min(offset, start.size())).starts_with(bytes)) fail_unsupported(format);
  }
  if (png_signature.starts_with(start) || start == "\xff" || start == "B" || start == "P") {
    fail_truncated("it ends within its header");
  }
  if (start.starts_with(png_signature.substr(0, 4)))
    fail_corrupt("its PNG signature was changed, as by a text transfer");
  fail<IoError>("its format is not supported: it is not a PNG, JPEG, BMP, PGM, PPM or PFM image");
}

inline std::unique_ptr<Decoder> open_decoder(Input& input, const Request& request) {
  const std::string_view start = text_of(input.peek(12));
  if (start.starts_with(png_signature)) return std::make_unique<PngDecoder>(input, request);
  if (start.starts_with("\xff\xd8")) return std::make_unique<jpeg::JpegDecoder>(input, request);
  if (start.starts_with("BM")) return std::make_unique<BmpDecoder>(input, request);
  for (const std::string_view magic : {"P5", "P6", "Pf", "PF"}) {
    if (start.starts_with(magic)) return std::make_unique<NetpbmDecoder>(input, request);
  }
  fail_unreadable(start);
}

}  // namespace pitchkit::detail::io
