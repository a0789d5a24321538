// Shapes and constant values. Module makes new ones.
#pragma once

#include "hlod/handle.h"
#include "hlod/vocabulary.h"

namespace hlod::sdk {

class Shape : public Handle {
 public:
  using Handle::Handle;
  // Layouts count.
  friend bool operator==(Shape a, Shape b) { return a.handle_ == b.handle_; }
  bool equal_ignoring_layout(Shape other) const {
    return *this == other || checked(api().equal_ignoring_layout(run_, handle_, other.handle_));
  }

  ElementType type() const { return ElementType{info().type}; }
  bool is_array() const { return info().bit_width != 0; }
  bool is_scalar() const { return is_array() && rank() == 0; }
  bool is_tuple() const { return type() == ElementType::kTuple; }
  bool is_token() const { return type() == ElementType::kToken; }
  int64_t byte_size() const { return checked(api().byte_size(run_, handle_)); }
  std::string text() const { return copy(api().shape_text(run_, handle_)); }

  // Of arrays. The spans are valid to the end of the run.
  int bit_width() const { return info().bit_width; }
  int64_t rank() const { return static_cast<int64_t>(info().dimensions.size); }
  IntSpan dimensions() const { return span(info().dimensions); }
  int64_t dimension(int64_t d) const {
    const IntSpan all = dimensions();
    if (static_cast<size_t>(d) >= all.size()) throw "asked for a dimension that a shape lacks";
    return all[d];
  }
  int64_t element_count() const { return info().element_count; }
  bool is_dynamic() const { return info().dynamic_mask != 0; }
  uint64_t dynamic_mask() const { return info().dynamic_mask; }
  IntSpan minor_to_major() const { return span(info().minor_to_major); }
  bool has_plain_layout() const { return info().has_plain_layout; }
  Shape with_type(ElementType type) const {
    return wrap<Shape>(api().shape_with_type(run_, handle_, static_cast<hlod_word>(type)));
  }
  // The same element type; row-major unless a layout is given.
  Shape with_dimensions(IntSpan dimensions, IntSpan minor_to_major = {}) const {
    return wrap<Shape>(
        api().array_shape(run_, info().type, detail::raw(dimensions), detail::raw(minor_to_major)));
  }

  // Of tuples. Nodes number a shape and the shapes within it in preorder, from 0.
  int64_t tuple_size() const { return info().tuple_size; }
  Shape element(int64_t i) const { return wrap<Shape>(api().shape_element(run_, handle_, i)); }
  int64_t node_count() const { return info().node_count; }
  Shape subshape(int64_t node) const { return wrap<Shape>(api().subshape(run_, handle_, node)); }
  int64_t node_at(IntSpan index) const {
    return checked(api().node_at(run_, handle_, detail::raw(index)));
  }
  Ints index_of(int64_t node) const { return copy(api().index_of(run_, handle_, node)); }

 private:
  const hlod_shape_info& info() const { return *checked(api().shape_info(run_, handle_)); }
  static IntSpan span(hlod_ints ints) { return IntSpan(ints.data, ints.size); }
};

// Elements are in row-major order whatever the layout.
class Literal : public Handle {
 public:
  using Handle::Handle;

  Shape shape() const { return wrap<Shape>(api().literal_shape(run_, handle_)); }
  // `{...}`. Reading its value fails the run.
  bool is_elided() const { return checked(api().literal_is_elided(run_, handle_)); }
  bool same_bits(Literal other) const {
    return checked(api().literal_equal(run_, handle_, other.handle_));
  }

  int64_t integer(int64_t i = 0) const { return checked(api().literal_integer(run_, handle_, i)); }
  double real(int64_t i = 0) const { return checked(api().literal_real(run_, handle_, i)); }
  double imaginary(int64_t i = 0) const {
    return checked(api().literal_imaginary(run_, handle_, i));
  }
  std::string_view bytes() const {
    const hlod_text bytes = checked(api().literal_bytes(run_, handle_));
    return {bytes.data, bytes.size};
  }
  Literal element(int64_t i) const {
    return wrap<Literal>(api().literal_element(run_, handle_, i));
  }
  // The scalar that all elements equal, bit for bit, or none.
  Literal splat() const { return wrap<Literal>(api().literal_splat(run_, handle_)); }

  // Frees it before the run ends.
  void release() const {
    api().release_literal(run_, handle_);
    check();
  }
};

}  // namespace hlod::sdk
