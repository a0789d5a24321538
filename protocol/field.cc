#include "protocol/field.h"

#include "protocol/rpc_error.h"

namespace hlod {

template <typename T>
const T& Field::as(std::string_view expectation) const {
  const T* value = value_->get_if<T>();
  if (value == nullptr) refuse(expectation);
  return *value;
}

void Field::refuse(std::string_view expectation) const {
  throw RpcError(ErrorCode::kInvalidParams,
                 "'" + std::string(name_) + (*this ? "' must be " : "' is missing: it must be ") +
                     std::string(expectation));
}

Field Field::operator[](std::string_view key) const {
  static const Json kMissing;
  if (*this) as<Json::Object>("an object");
  const Json* member = value_->find(key);
  return Field(member != nullptr ? *member : kMissing, key);
}

const std::string& Field::string() const { return as<std::string>("a string"); }

int64_t Field::integer() const { return as<int64_t>("an integer"); }

size_t Field::index() const {
  if (integer() < 0) refuse("zero or more");
  return static_cast<size_t>(integer());
}

bool Field::boolean() const { return as<bool>("true or false"); }

std::vector<Field> Field::items() const {
  std::vector<Field> fields;
  for (const Json& item : as<Json::Array>("a list")) fields.emplace_back(item, name_);
  return fields;
}

std::vector<std::string> Field::strings() const {
  std::vector<std::string> strings;
  for (const Field& item : items()) strings.push_back(item.as<std::string>("a list of strings"));
  return strings;
}

}  // namespace hlod
