// Conversions, copies and bitcasts.

#include "../builders.h"
#include "../values.h"

namespace hlod::algsimp {
namespace {

Instruction same_type(const Site& at) {
  return at.first.shape().equal_ignoring_layout(at.shape) ? at.first : Instruction();
}

Instruction convert_of_widening(const Site& at) {
  if (!is(at.first, kConvert)) return {};
  const Instruction x = at.first.operand(0);
  if (!holds_all_values(at.first.shape(), x.shape())) return {};
  // Out of range, an integer wraps where a float saturates.
  const bool via_float = is_discrete(x.type()) && !is_discrete(at.first.type());
  if (via_float && is_integer(at.type) && !holds_all_values(at.shape, x.shape())) return {};
  // Not every backend rounds only once when it converts between two narrow floats.
  if (!holds_all_values(at.shape, x.shape()) && !is_discrete(at.type) && !at.fast_math) return {};
  return converted(at, x, at.type);
}

Instruction chained_bitcast_convert(const Site& at) {
  if (!is(at.first, kBitcastConvert)) return {};
  const Instruction x = at.first.operand(0);
  if (x.shape().equal_ignoring_layout(at.shape)) return x;
  const int width = at.shape.bit_width();
  if (x.shape().bit_width() != width || at.first.shape().bit_width() != width) return {};
  return rebuilt(at, at.root, {x});
}

Instruction full_precision(const Site& at) {
  const FloatFormat format = ieee_format(at.type);
  return format.exponent_bits != 0 &&
                 at.root.integer(Attr::kExponentBits) >= format.exponent_bits &&
                 at.root.integer(Attr::kMantissaBits) >= format.mantissa_bits
             ? at.first
             : Instruction();
}

// What is in the `S(...)` of each layout. An early module has the device's own memories still to be
// assigned, so there only the host's counts, which the user chose.
std::string memory_spaces(Shape shape) {
  constexpr std::string_view kHostMemory = "S(5";
  if (shape.is_array() && shape.has_plain_layout()) return {};
  const bool is_early = Module::of(shape).stage() == Stage::kEarly;
  const std::string text = shape.text();
  std::string spaces;
  for (size_t at = text.find("S("); at != std::string::npos; at = text.find("S(", at + 1)) {
    const std::string space = text.substr(at, text.find(')', at) - at);
    if (!is_early || space == kHostMemory) spaces += space;
  }
  return spaces;
}

Instruction needless_copy(const Site& at) {
  // Control edges around a copy are there because it protects a buffer.
  if (at.root.has_control_edges()) return {};
  const Shape from = at.first.shape();
  return from == at.shape || memory_spaces(from) == memory_spaces(at.shape) ? at.first
                                                                            : Instruction();
}

// The copy is there only to say how the parameter is to be split, which the parameter can say.
// That changes the entry's interface, and so takes the user's word that the module is early.
Instruction sharded_copy_of_parameter(const Site& at) {
  const Instruction parameter = at.first;
  if (!parameter.is(kParameter) || !at.root.has(Attr::kSharding)) return {};
  if (Module::of(parameter).stage() != Stage::kEarly) return {};
  if (parameter.has(Attr::kSharding) || parameter.shape() != at.shape || !dies(parameter) ||
      at.root.has_control_edges()) {
    return {};
  }
  parameter.set(Attribute::of_text(Attr::kSharding, at.root.text(Attr::kSharding)));
  return parameter;
}

Instruction copy_of_copy(const Site& at) {
  if (!at.first.is(kCopy) || at.first.has_control_edges() || !at.shape.is_array()) return {};
  const Instruction x = at.first.operand(0);
  if (x.type() != at.type || at.first.type() != at.type) return {};
  // A round trip through another memory frees this one meanwhile.
  if (memory_spaces(at.first.shape()) != memory_spaces(x.shape())) return {};
  return at.build.clone(at.root, {x});
}

Instruction bitcast_identity(const Site& at) {
  return at.first.shape() == at.shape ? at.first : Instruction();
}

Instruction bitcast_of_bitcast(const Site& at) {
  if (!at.first.is(kBitcast) || at.first.has_control_edges()) return {};
  return at.build.clone(at.root, {at.first.operand(0)});
}

Instruction static_dimension_size(const Site& at) {
  const Shape shape = at.first.shape();
  // In modules that leave dynamic sizes to be inferred, a computed array may be declared static
  // and yet have been given a size.
  const bool is_source = at.first.is(kParameter) ? at.first.parent().is_entry()
                                                 : at.first.is(kConstant) || at.first.is(kIota);
  if (shape.is_dynamic() || !is_source) return {};
  const int64_t size = shape.dimension(at.root.integer(Attr::kDimensions));
  return at.build.integer_scalar(at.type, size);
}

}  // namespace

Family convert_rules() {
  return {
      {"convert-identity",
       "a conversion to the same type goes",
       {kConvert, kBitcastConvert},
       Needs::kNothing,
       same_type},
      {"convert-of-widening",
       "a conversion that loses nothing is skipped by the next",
       {kConvert},
       Needs::kPlain,
       convert_of_widening},
      {"chained-bitcast-convert",
       "two bitcast-converts become one, or none",
       {kBitcastConvert},
       Needs::kPlain,
       chained_bitcast_convert},
      {"full-precision",
       "a reduce-precision that keeps every bit goes",
       {kReducePrecision},
       Needs::kPlain,
       full_precision},
      {"needless-copy",
       "a copy goes, unless it changes the memory or a layout that counts",
       {kCopy},
       Needs::kNothing,
       needless_copy},
      {"sharded-copy-of-parameter",
       "a parameter without a sharding takes that of the copy that is its only user "
       "(--stage=early)",
       {kCopy},
       Needs::kNothing,
       sharded_copy_of_parameter},
      {"copy-of-copy", "two copies become one", {kCopy}, Needs::kNothing, copy_of_copy},
      {"bitcast-identity",
       "a bitcast to the same shape and layout goes",
       {kBitcast},
       Needs::kNothing,
       bitcast_identity},
      {"bitcast-of-bitcast",
       "two bitcasts become one",
       {kBitcast},
       Needs::kNothing,
       bitcast_of_bitcast},
      {"static-dimension-size",
       "the static size of an argument or a constant becomes a constant",
       {kGetDimensionSize},
       Needs::kNothing,
       static_dimension_size},
  };
}

}  // namespace hlod::algsimp
