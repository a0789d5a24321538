// The lists of lists that collectives have.
#include "ir/syntax/attributes/device_grid.h"
#include "ir/syntax/attributes/values.h"

namespace hlod::attribute_text {
namespace {

void append_all(Ints& out, const Ints& values) {
  out.insert(out.end(), values.begin(), values.end());
}

Value read_lists(Cursor& cursor, bool only_pairs) {
  Value value{"{"};
  cursor.list('{', '}', [&] {
    const size_t begin = cursor.token_start();
    const Ints list = cursor.integer_list();
    if (only_pairs && list.size() != 2) cursor.fail(begin, "expected a source and a target");
    value.text.append(value.ints.empty() ? "" : ",").append(index_text(list));
    value.ints.push_back(std::ssize(list));
    append_all(value.ints, list);
  });
  value.text += '}';
  return value;
}

}  // namespace

Value read_replica_groups(Cursor& cursor) {
  if (cursor.peek() != '[') return read_lists(cursor, false);
  const size_t begin = cursor.token_start();
  const DeviceGrid grid = DeviceGrid::read(cursor);
  if (grid.dimensions.size() != 2 || !grid.order) {
    cursor.fail(begin, "expected replica groups as {{0,1},{2,3}} or as [groups,size]<=[devices]");
  }
  Value value{grid.text(), grid.dimensions};
  append_all(value.ints, grid.order->sizes());
  append_all(value.ints, grid.order->permutation());
  return value;
}

Value read_pairs(Cursor& cursor) { return read_lists(cursor, true); }

// A gather has one list, and a collective-permute has several.
Value read_slice_sizes(Cursor& cursor) {
  Cursor ahead = cursor;
  const bool is_nested = ahead.eat('{') && ahead.eat('{');
  return is_nested ? read_lists(cursor, false) : read_integer_list(cursor);
}

}  // namespace hlod::attribute_text
