// The ABI's functions for shapes, literals and the evaluator.
#include <absl/strings/str_cat.h>

#include <cstring>

#include "ir/eval/evaluator.h"
#include "ir/syntax/literal_text.h"
#include "ir/syntax/shape_parser.h"
#include "plugins/host/api/binding.h"
#include "plugins/host/api/ir_invariants.h"

namespace hlod {
namespace {

const Literal& readable(const Literal& literal) {
  if (literal.is_elided()) throw Error("read the value of an elided constant");
  if (!literal.shape().is_array()) throw Error("read the elements of " + literal.shape().text());
  return literal;
}

const Literal& readable(const Literal& literal, int64_t i) {
  check_index(i, readable(literal).shape().element_count(), "element");
  return literal;
}

// Allocates only once the plugin has shown that it holds as much itself.
Literal blank_literal(const Shape& shape, size_t given, size_t units_per_element) {
  if (!shape.is_array() || given != shape.element_count() * units_per_element) {
    throw Error(absl::StrCat("gave ", given, " values for a literal of shape ", shape.text()));
  }
  return Literal(shape);
}

Shared<Literal> find_splat(const Literal& literal) {
  const std::span<const std::byte> bytes = literal.bytes();
  if (bytes.empty()) return {};
  const size_t width = byte_width(literal.shape().type());
  if (std::memcmp(bytes.data(), bytes.data() + width, bytes.size() - width) != 0) return {};
  Literal scalar(Shape::scalar(literal.shape().type()));
  std::memcpy(scalar.bytes().data(), bytes.data(), width);
  return Shared<Literal>(std::move(scalar));
}

ElementType array_type(ElementType type) {
  if (is_array_type(type)) return type;
  throw Error("asked for an array of '" + std::string(name_of(type)) + "'");
}

EvaluationLimits limits_from(Run& run, int64_t steps, int64_t bytes) {
  const EvaluationLimits defaults;
  return {steps > 0 ? steps : defaults.steps, bytes > 0 ? bytes : defaults.bytes,
          [&run](int64_t done) {
            run.evaluated_steps += done;
            run.poll();
          }};
}

// The evaluator trusts the shapes of what it is given.
void check_arguments(const Module& module, std::span<const InstructionId> wanted,
                     std::span<const Literal* const> given) {
  if (wanted.size() != given.size()) {
    throw Error(absl::StrCat("gave the evaluator ", given.size(), " values for ", wanted.size()));
  }
  for (size_t i = 0; i < given.size(); ++i) {
    if (equal_ignoring_layout(module[wanted[i]].shape, given[i]->shape())) continue;
    throw Error("gave the evaluator a value of shape " + given[i]->shape().text() + " for " +
                quoted_name(module, wanted[i]));
  }
}

std::vector<const Literal*> literals_of(const Run& run, hlod_handles handles) {
  std::vector<const Literal*> literals;
  for (const uint64_t handle : std::span(handles.data, handles.size)) {
    literals.push_back(run.handles.literal(handle).get());
  }
  return literals;
}

std::optional<Literal> unless_refused(Run& run, auto evaluate) {
  try {
    return evaluate();
  } catch (const Error& refusal) {
    run.last_refusal = refusal.what();
    return std::nullopt;
  }
}

void bind_shapes(hlod_api& api) {
  bind(api.shape_info, [](Run& run, uint64_t shape) { return &run.handles.shape_info(shape); });
  bind(api.shape_text, [](Run&, const Shape& shape) -> std::string_view { return shape.text(); });
  bind(api.byte_size, [](Run&, const Shape& shape) { return shape.byte_size(); });
  bind(api.equal_ignoring_layout,
       [](Run&, const Shape& a, const Shape& b) { return equal_ignoring_layout(a, b); });
  bind(api.shape_element, [](Run&, const Shape& shape, int64_t i) {
    check_index(i, shape.tuple_size(), "tuple element");
    return shape.element(i);
  });
  bind(api.subshape, [](Run&, const Shape& shape, int64_t node) {
    check_index(node, shape.node_count(), "node");
    return shape.subshape(static_cast<uint32_t>(node));
  });
  bind(api.node_at, [](Run&, const Shape& shape, const Ints& index) {
    if (const std::optional<uint32_t> node = shape.node_at(index)) return *node;
    throw Error("asked for index " + index_text(index) + " of " + shape.text());
  });
  bind(api.index_of, [](Run&, const Shape& shape, int64_t node) {
    check_index(node, shape.node_count(), "node");
    return shape.index_of(static_cast<uint32_t>(node));
  });
  bind(api.array_shape, [](Run&, ElementType type, const Ints& dimensions, const Ints& order) {
    if (type == ElementType::kToken) return Shape::token();
    if (order.empty()) return Shape::array(array_type(type), dimensions);
    return Shape::array(array_type(type), dimensions, {.minor_to_major = order});
  });
  bind(api.tuple_shape,
       [](Run&, std::vector<Shape> elements) { return Shape::tuple(std::move(elements)); });
  bind(api.shape_with_type, [](Run&, const Shape& shape, ElementType type) {
    array_type(shape.type());
    return shape.with_type(array_type(type));
  });
  bind(api.parse_shape, [](Run&, std::string_view text) { return parse_shape(text); });
}

void bind_literal_readers(hlod_api& api) {
  bind(api.literal_shape, [](Run&, const Literal& value) { return value.shape(); });
  bind(api.literal_is_elided, [](Run&, const Literal& value) { return value.is_elided(); });
  bind(api.literal_equal,
       [](Run&, const Literal& a, const Literal& b) { return !a.is_elided() && a == b; });
  bind(api.literal_bytes, [](Run&, const Literal& value) {
    const std::span<const std::byte> bytes = readable(value).bytes();
    return std::string_view(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  });
  bind(api.literal_integer,
       [](Run&, const Literal& value, int64_t i) { return readable(value, i).integer(i); });
  bind(api.literal_real,
       [](Run&, const Literal& value, int64_t i) { return readable(value, i).real(i); });
  bind(api.literal_imaginary,
       [](Run&, const Literal& value, int64_t i) { return readable(value, i).complex(i).imag(); });
  bind(api.literal_element, [](Run&, const Literal& value, int64_t i) {
    check_index(i, value.shape().tuple_size(), "tuple element");
    return value.elements().empty() ? Literal::elided(value.shape().element(i))
                                    : value.elements()[i];
  });
  bind(api.literal_splat,
       [](Run& run, uint64_t value) { return splat_of(run, run.handles.literal(value)); });
}

void bind_literal_makers(hlod_api& api) {
  bind(api.literal_from_bytes, [](Run&, const Shape& shape, std::string_view bytes) {
    Literal value = blank_literal(shape, bytes.size(), byte_width(shape.type()));
    std::ranges::copy(std::as_bytes(std::span(bytes)), value.bytes().begin());
    return value;
  });
  bind(api.literal_from_integers, [](Run&, const Shape& shape, const Ints& values) {
    Literal value = blank_literal(shape, values.size(), 1);
    for (int64_t i = 0; i < shape.element_count(); ++i) value.set_integer(i, values[i]);
    return value;
  });
  bind(api.literal_from_reals, [](Run&, const Shape& shape, const double* values, size_t count) {
    Literal value = blank_literal(shape, count, 1);
    for (int64_t i = 0; i < shape.element_count(); ++i) value.set_real(i, values[i]);
    return value;
  });
  bind(api.literal_tuple,
       [](Run&, std::vector<Literal> elements) { return Literal::tuple(std::move(elements)); });
  bind(api.parse_literal, [](Run&, const Shape& shape, std::string_view text) {
    Cursor cursor(text);
    Literal value = parse_literal(cursor, shape);
    if (!cursor.at_end()) cursor.fail_expected("the end of the literal");
    return value;
  });
  bind(api.release_literal, [](Run& run, uint64_t value) {
    run.splats.erase(run.handles.literal(value).get());
    run.handles.release_literal(value);
  });
}

void bind_evaluator(hlod_api& api) {
  bind(api.evaluated_steps, [](Run& run) { return run.evaluated_steps; });
  bind(api.evaluate_instruction,
       [](Run& run, InstructionId id, hlod_handles handles, int64_t steps, int64_t bytes) {
         const std::vector<const Literal*> operands = literals_of(run, handles);
         check_arguments(run.module, run.module[id].operands, operands);
         return unless_refused(run, [&] {
           if (run.rewriter.effects().of(run.module[id])) throw Error("it has a side effect");
           return evaluate_instruction(run.module, id, operands, limits_from(run, steps, bytes));
         });
       });
  bind(api.evaluate_computation,
       [](Run& run, ComputationId id, hlod_handles handles, int64_t steps, int64_t bytes) {
         check_arguments(run.module, run.module.parameters(id), literals_of(run, handles));
         const auto arguments = binding::decode(run, handles, binding::kAs<std::vector<Literal>>);
         return unless_refused(run, [&] {
           if (run.module.size(id) == 0) throw Error("it is empty");
           if (run.rewriter.effects().of(id)) throw Error("it has a side effect");
           return evaluate(run.module, id, arguments, limits_from(run, steps, bytes));
         });
       });
}

}  // namespace

Shared<Literal> splat_of(Run& run, const Shared<Literal>& literal) {
  if (!literal) return {};
  if (literal->shape().is_scalar() && !literal->is_elided()) return literal;
  const auto [entry, is_new] = run.splats.try_emplace(literal.get());
  if (is_new) entry->second = {literal, find_splat(*literal)};
  return entry->second.second;
}

void bind_value_functions(hlod_api& api) {
  bind_shapes(api);
  bind_literal_readers(api);
  bind_literal_makers(api);
  bind_evaluator(api);
}

}  // namespace hlod
