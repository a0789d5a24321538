// Values for attributes, and the structured ones as C++ types.
#pragma once

#include "hlod/handle.h"
#include "hlod/vocabulary.h"

namespace hlod::sdk {

struct SliceDimension {
  int64_t start = 0, limit = 0, stride = 1;
};
struct PaddingDimension {
  int64_t low = 0, high = 0, interior = 0;
};
struct WindowDimension {
  int64_t size = 1, stride = 1, padding_low = 0, padding_high = 0;
  int64_t base_dilation = 1, window_dilation = 1, reversed = 0;
};

// A key and a view of its value, to be passed on at once: it owns nothing.
struct Attribute : hlod_attribute {
  static Attribute of_text(Attr key, std::string_view as_written) {
    return {{static_cast<hlod_word>(key), HLOD_VALUE_TEXT, 0, {}, detail::raw(as_written)}};
  }
  static Attribute of_integer(Attr key, int64_t value) {
    return {{static_cast<hlod_word>(key), HLOD_VALUE_INTEGER, value, {}, {}}};
  }
  static Attribute of_flag(Attr key, bool value) {
    return {{static_cast<hlod_word>(key), HLOD_VALUE_FLAG, value, {}, {}}};
  }
  static Attribute of_ints(Attr key, IntSpan values) {
    return {{static_cast<hlod_word>(key), HLOD_VALUE_INTS, 0, detail::raw(values), {}}};
  }
  static Attribute of_slice(Span<SliceDimension> slice) { return flat(Attr::kSlice, slice); }
  static Attribute of_padding(Span<PaddingDimension> pads) { return flat(Attr::kPadding, pads); }
  static Attribute of_window(Span<WindowDimension> window) { return flat(Attr::kWindow, window); }

 private:
  template <typename Dimension>
  static Attribute flat(Attr key, Span<Dimension> all) {
    return of_ints(key, IntSpan(reinterpret_cast<const int64_t*>(all.begin()),
                                all.size() * sizeof(Dimension) / sizeof(int64_t)));
  }
};

// An entry of `input_output_alias`, `buffer_donor` or `output_to_operand_aliasing`.
struct Alias {
  Ints output_index;
  int64_t operand = 0;  // For a module, the number of a parameter.
  Ints operand_index;
  bool must_alias = false;

  static Alias from(const hlod_alias& alias) {
    return {IntSpan(alias.output_index.data, alias.output_index.size), alias.operand,
            IntSpan(alias.operand_index.data, alias.operand_index.size), alias.must_alias != 0};
  }
};

}  // namespace hlod::sdk
