#include "ir/eval/npy.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <optional>

#include "ir/core/element_codec.h"
#include "ir/eval/element.h"
#include "ir/eval/indexing.h"
#include "ir/syntax/cursor.h"

namespace hlod {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kMagic = "\x93NUMPY";

char numpy_kind(ElementType type) {
  if (type == ElementType::kPred) return 'b';
  if (is_complex(type)) return 'c';
  if (is_integer(type) && bit_width(type) >= 8) return is_signed_integer(type) ? 'i' : 'u';
  return type >= ElementType::kF16 ? 'f' : 'V';
}

// Without its byte order.
std::string item_name(char kind, ElementType type) {
  return kind + std::to_string(byte_width(type));
}

struct Header {
  std::optional<std::string_view> items;
  std::optional<Ints> sizes;
  bool is_fortran_order = false;
};

std::string_view python_string(Cursor& cursor) {
  const char quote = cursor.peek();
  const size_t begin = cursor.offset() + 1, end = cursor.text().find(quote, begin);
  if ((quote != '\'' && quote != '"') || end == std::string_view::npos)
    cursor.fail_expected("a string");
  cursor.seek(end + 1);
  return cursor.text().substr(begin, end - begin);
}

// Python allows a comma after the last item.
template <typename ReadItem>
void python_list(Cursor& cursor, char open, char close, ReadItem read_item) {
  cursor.expect(open);
  while (!cursor.eat(close)) {
    read_item();
    if (cursor.peek() != close) cursor.expect(',');
  }
}

void parse_entry(Cursor& cursor, Header& header) {
  const std::string_view key = python_string(cursor);
  cursor.expect(':');
  if (key == "descr") {
    if (cursor.peek() == '[') throw Error("its items are records, not numbers");
    header.items = python_string(cursor);
  } else if (key == "fortran_order") {
    header.is_fortran_order = cursor.eat_word("True");
    if (!header.is_fortran_order && !cursor.eat_word("False"))
      cursor.fail_expected("True or False");
  } else if (key == "shape") {
    header.sizes.emplace();
    python_list(cursor, '(', ')', [&] {
      header.sizes->push_back(cursor.integer());
      cursor.eat('L');  // As Python 2 wrote it.
      if (header.sizes->back() < 0) cursor.fail("a size is negative");
    });
  } else {
    cursor.fail("a key is not 'descr', 'fortran_order' or 'shape'");
  }
}

std::string_view take(std::string_view& bytes, size_t count) {
  if (bytes.size() < count) throw Error("it ends within its header");
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

// Leaves the data in `bytes`.
Header take_header(std::string_view& bytes) {
  if (bytes.starts_with("PK"))
    throw Error("it is an .npz archive; save each array with numpy.save");
  if (!bytes.starts_with(kMagic)) throw Error("it is not an .npy file");
  const int version = static_cast<unsigned char>(take(bytes, kMagic.size() + 2)[kMagic.size()]);
  if (version < 1 || version > 3)
    throw Error(absl::StrCat("its format has version ", version, ", not 1, 2 or 3"));
  const int width = version == 1 ? 2 : 4;
  const uint64_t length = load_bits(std::as_bytes(std::span(take(bytes, width))).data(), width, 0);
  Cursor cursor(take(bytes, length));
  Header header;
  try {
    python_list(cursor, '{', '}', [&] { parse_entry(cursor, header); });
  } catch (const SyntaxError& error) {
    throw Error(absl::StrCat("its header is malformed: ", error.what()));
  }
  if (!header.items || !header.sizes) throw Error("its header lacks 'descr' or 'shape'");
  return header;
}

// Narrow void items are how the types that NumPy lacks are saved, so they stand only for those.
// No type is saved as wider ones, which can only be meant as raw bytes.
void check_items(std::string_view descriptor, std::string_view items, ElementType type) {
  const std::string wanted = item_name(numpy_kind(type), type), name(name_of(type));
  // ml_dtypes saves f8e5m2 as "<f1" and its other types as "<V1". A view as void is "|V1".
  if (type == ElementType::kF8E5M2 && descriptor == "<V1")
    throw Error("ml_dtypes saved it from another 8-bit type than f8e5m2");
  if (items == wanted || (type == ElementType::kF8E5M2 && items == "f1")) return;
  if (items == item_name('V', type) && byte_width(type) > 2) return;
  constexpr size_t kShown = 16;
  const char* meaning = items == "V2"   ? ", as bf16 is saved"
                        : items == "f1" ? ", as f8e5m2 is saved"
                                        : "";
  throw Error(absl::StrCat("its items are ", quote(items.substr(0, kShown)), meaning, ", but ",
                           name, " needs ", quote(wanted)));
}

// The unused bits of a sub-byte item are zero, or repeat its sign.
void check_narrow_items(std::string_view data, ElementType type) {
  if (bit_width(type) >= 8) return;
  for (const char item : data) {
    const auto bits = static_cast<uint8_t>(item);
    if (bits >> bit_width(type) == 0 ||
        (is_signed_integer(type) && wrap_integer(type, bits) == static_cast<int8_t>(item))) {
      continue;
    }
    throw Error(absl::StrCat("it has the byte 0x", absl::Hex(bits), ", which is no ",
                             std::string(name_of(type))));
  }
}

void swap_bytes(Literal& array) {
  const std::span<std::byte> bytes = array.bytes();
  const size_t width = byte_width(component_type(array.shape().type()));
  for (size_t i = 0; i < bytes.size(); i += width) std::ranges::reverse(bytes.subspan(i, width));
}

}  // namespace

Literal read_npy(std::string_view bytes, ElementType type) {
  const Header header = take_header(bytes);
  std::string_view items = *header.items;
  const bool is_big_endian = items.starts_with('>');
  if (items.find_first_of("<>|=") == 0) items.remove_prefix(1);
  check_items(*header.items, items, type);

  Ints sizes = *header.sizes;
  if (header.is_fortran_order) std::ranges::reverse(sizes);
  const Shape shape = Shape::array(type, sizes);
  const int64_t wanted = shape.element_count() * byte_width(type);
  if (std::ssize(bytes) != wanted) {
    throw Error(
        absl::StrCat("its header promises ", wanted, " bytes of data, but it has ", bytes.size()));
  }
  check_narrow_items(bytes, type);
  Literal array(shape);
  std::ranges::copy(std::as_bytes(std::span(bytes)), array.bytes().begin());
  if (is_big_endian) swap_bytes(array);
  eval::normalize_narrow_elements(array);
  if (!header.is_fortran_order) return array;
  Ints reversed(sizes.size());
  std::iota(reversed.rbegin(), reversed.rend(), 0);
  return eval::transposed(array, reversed);
}

std::string write_npy(const Literal& array) {
  const Shape& shape = array.shape();
  const char kind = numpy_kind(shape.type());
  std::string header =
      absl::StrCat("{'descr': '", kind == 'V' || byte_width(shape.type()) == 1 ? "|" : "<",
                   item_name(kind, shape.type()), "', 'fortran_order': False, 'shape': (",
                   absl::StrJoin(shape.dimensions(), ", "), shape.rank() == 1 ? "," : "", "), }");
  constexpr size_t kAlignment = 64, kPreamble = kMagic.size() + 4;
  header.append(kAlignment - 1 - (kPreamble + header.size()) % kAlignment, ' ') += '\n';
  std::string bytes(kMagic);
  bytes += {1, 0, static_cast<char>(header.size() & 0xff), static_cast<char>(header.size() >> 8)};
  bytes += header;
  bytes.resize(bytes.size() + array.bytes().size());
  std::ranges::copy(array.bytes(),
                    std::as_writable_bytes(std::span(bytes)).last(array.bytes().size()).begin());
  return bytes;
}

}  // namespace hlod
