// Makes instructions and infers their shapes.
#pragma once

#include "hlod/module.h"

namespace hlod::sdk {

class Builder : Handle {
 public:
  // Inserts ahead of `anchor`, and gives the new instructions its metadata.
  explicit Builder(Instruction anchor)
      : Handle(anchor.parent()), before_(anchor), origin_(anchor) {}
  // Appends.
  explicit Builder(Computation computation) : Handle(computation) {}
  static Builder after(Instruction anchor) {
    Builder builder(anchor);
    builder.before_ = anchor.next();
    return builder;
  }
  // One that gives its instructions this shape, layout included, and infers none.
  Builder shaped(Shape shape) const {
    Builder builder = *this;
    builder.shape_ = shape;
    return builder;
  }

  // Any instruction. It fails the run if the parts contradict each other.
  Instruction make(Opcode opcode, Span<Instruction> operands, Span<Attribute> attributes = {},
                   Span<Computation> callees = {}) const {
    const detail::RawHandles raw_operands(operands), raw_callees(callees);
    return create(describe(opcode, raw_operands, attributes, raw_callees));
  }
  // The shape that `make` would infer, or none.
  Shape infer(Opcode opcode, Span<Instruction> operands, Span<Attribute> attributes = {},
              Span<Computation> callees = {}) const {
    const detail::RawHandles raw_operands(operands), raw_callees(callees);
    const hlod_new_instruction parts = describe(opcode, raw_operands, attributes, raw_callees);
    return wrap<Shape>(api().infer_shape(run_, &parts));
  }
  // A copy, from any computation, with other operands. It keeps its shape unless `shaped`.
  Instruction clone(Instruction original, Span<Instruction> operands) const {
    return wrap<Instruction>(api().clone(run_, handle_, before_.handle(), original.handle(),
                                         detail::RawHandles(operands), shape_.handle()));
  }

  Instruction parameter(int64_t number, Shape shape) const {
    hlod_new_instruction parts = shaped(shape).describe(Opcode::kParameter, {}, {}, {});
    parts.parameter_number = number;
    return create(parts);
  }
  Instruction constant(Literal literal) const {
    hlod_new_instruction parts = describe(Opcode::kConstant, {}, {}, {});
    parts.literal = literal.handle();
    return create(parts);
  }
  Instruction scalar(ElementType type, double value) const {
    const Module module(run_);
    return constant(module.real_literal(module.scalar_shape(type), {value}));
  }
  Instruction integer_scalar(ElementType type, int64_t value) const {
    const Module module(run_);
    return constant(module.integer_literal(module.scalar_shape(type), {value}));
  }
  // An array filled with one value.
  Instruction splat(Shape shape, double value) const {
    const Instruction element = shaped({}).scalar(shape.type(), value);
    return shape.is_scalar() ? element : broadcast(element, shape);
  }
  Instruction iota(Shape shape, int64_t dimension) const {
    return shaped(shape).make(Opcode::kIota, {},
                              {Attribute::of_integer(Attr::kIotaDimension, dimension)});
  }

  Instruction unary(Opcode opcode, Instruction x) const { return make(opcode, {x}); }
  Instruction binary(Opcode opcode, Instruction x, Instruction y) const {
    return make(opcode, {x, y});
  }
  Instruction negate(Instruction x) const { return unary(Opcode::kNegate, x); }
  Instruction copy(Instruction x) const { return unary(Opcode::kCopy, x); }
  Instruction add(Instruction x, Instruction y) const { return binary(Opcode::kAdd, x, y); }
  Instruction subtract(Instruction x, Instruction y) const {
    return binary(Opcode::kSubtract, x, y);
  }
  Instruction multiply(Instruction x, Instruction y) const {
    return binary(Opcode::kMultiply, x, y);
  }
  Instruction divide(Instruction x, Instruction y) const { return binary(Opcode::kDivide, x, y); }
  // `direction` is EQ, NE, LT, LE, GT or GE.
  Instruction compare(Instruction x, Instruction y, std::string_view direction) const {
    return make(Opcode::kCompare, {x, y}, {Attribute::of_text(Attr::kDirection, direction)});
  }
  Instruction select(Instruction condition, Instruction x, Instruction y) const {
    return make(Opcode::kSelect, {condition, x, y});
  }
  Instruction convert(Instruction x, ElementType type) const {
    return shaped(shape_ ? shape_ : x.shape().with_type(type)).unary(Opcode::kConvert, x);
  }

  Instruction broadcast(Instruction x, Shape shape, IntSpan dimensions = {}) const {
    return shaped(shape).along(Opcode::kBroadcast, {x}, dimensions);
  }
  Instruction reshape(Instruction x, Shape shape) const {
    return shaped(shape).unary(Opcode::kReshape, x);
  }
  Instruction transpose(Instruction x, IntSpan permutation) const {
    return along(Opcode::kTranspose, {x}, permutation);
  }
  Instruction reverse(Instruction x, IntSpan dimensions) const {
    return along(Opcode::kReverse, {x}, dimensions);
  }
  Instruction concatenate(Span<Instruction> parts, int64_t dimension) const {
    return along(Opcode::kConcatenate, parts, {dimension});
  }
  Instruction slice(Instruction x, Span<SliceDimension> slice) const {
    return make(Opcode::kSlice, {x}, {Attribute::of_slice(slice)});
  }
  Instruction pad(Instruction x, Instruction value, Span<PaddingDimension> padding) const {
    return make(Opcode::kPad, {x, value}, {Attribute::of_padding(padding)});
  }
  Instruction reduce(Instruction x, Instruction initial, IntSpan dimensions,
                     Computation reducer) const {
    return make(Opcode::kReduce, {x, initial}, {Attribute::of_ints(Attr::kDimensions, dimensions)},
                {reducer});
  }

  Instruction tuple(Span<Instruction> elements) const { return make(Opcode::kTuple, elements); }
  Instruction get_tuple_element(Instruction tuple, int64_t index) const {
    return make(Opcode::kGetTupleElement, {tuple}, {Attribute::of_integer(Attr::kIndex, index)});
  }
  Instruction call(Computation callee, Span<Instruction> arguments) const {
    return make(Opcode::kCall, arguments, {}, {callee});
  }
  Instruction while_loop(Instruction initial, Computation body, Computation condition) const {
    return make(Opcode::kWhile, {initial}, {}, {body, condition});
  }

 private:
  Instruction along(Opcode opcode, Span<Instruction> operands, IntSpan dimensions) const {
    return make(opcode, operands, {Attribute::of_ints(Attr::kDimensions, dimensions)});
  }
  hlod_new_instruction describe(Opcode opcode, hlod_handles operands, Span<Attribute> attributes,
                                hlod_handles callees) const {
    return {.size = sizeof(hlod_new_instruction),
            .opcode = static_cast<hlod_word>(opcode),
            .shape = shape_.handle(),
            .operands = operands,
            .callees = callees,
            .attributes = attributes.begin(),
            .attribute_count = attributes.size(),
            .literal = 0,
            .parameter_number = -1,
            .origin = origin_.handle()};
  }
  Instruction create(const hlod_new_instruction& parts) const {
    return wrap<Instruction>(api().create(run_, handle_, before_.handle(), &parts));
  }

  Instruction before_, origin_;
  Shape shape_;
};

}  // namespace hlod::sdk
