// Shardings, meshes and replica groups. Reading goes by way of text, whose parser checks them.
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>

#include "ir/proto/schema.h"
#include "ir/proto/values.h"
#include "ir/syntax/attributes/mesh.h"
#include "ir/syntax/attributes/replica_groups.h"
#include "ir/syntax/attributes/sharding.h"
#include "support/error.h"

namespace hlod::proto {
namespace {

// clang-format off
struct ShardingProto {
  static constexpr int kType = 1, kTileDimensions = 3, kDevices = 4, kTupleShardings = 5,
      kReplicatesLastDimension = 6, kMetadata = 7, kSubgroups = 8, kIotaSizes = 9,
      kIotaPermutation = 10, kIsShardGroup = 11, kShardGroupId = 12, kIsShardLike = 13, kNamed = 14;
  // By their numbers. A tiled sharding has no word.
  static constexpr auto kKinds = std::to_array<std::string_view>(
      {"replicated", "maximal", "tuple", "", "manual", "unknown", "unreduced"});
};
struct NamedShardingProto {
  static constexpr int kMesh = 2, kDimensions = 3, kReplicated = 4, kUnreduced = 5, kMetadata = 6,
      kManual = 7, kReduction = 8;
  static constexpr int kDimensionAxes = 1, kDimensionIsClosed = 2;
  static constexpr auto kReductions = std::to_array<std::string_view>({"", "max", "min"});
};
// clang-format on
struct MeshProto {
  static constexpr int kAxes = 1, kDevices = 2, kIota = 3;
  static constexpr int kAxisName = 1, kAxisSize = 2, kIotaSizes = 1, kIotaPermutation = 2;
};
struct AxisRefProto {
  static constexpr int kAxis = 1, kSubAxis = 2, kPreSize = 1, kSize = 2;
};
struct GroupsProto {
  static constexpr int kGroups = 1, kMembers = 1;
  static constexpr int kCount = 1, kSize = 2, kIotaSizes = 3, kIotaPermutation = 4;
  static constexpr int kMesh = 1, kAxes = 2;
};

std::string word_numbered(std::span<const std::string_view> words, int64_t number) {
  if (number < 0 || number >= std::ssize(words)) throw Error("it is of an unknown kind");
  return std::string(words[number]);
}

int64_t number_of_word(std::span<const std::string_view> words, std::string_view word) {
  return std::ranges::find(words, word) - words.begin();
}

std::string iota_text(Message message, int sizes, int permutation) {
  return absl::StrFormat("[%s]T(%s)", absl::StrJoin(message.integers(sizes), ","),
                         absl::StrJoin(message.integers(permutation), ","));
}

class MeshReader {
 public:
  explicit MeshReader(Message mesh) : mesh_(mesh), axes_(mesh.messages(MeshProto::kAxes)) {}

  bool is_maximal() const { return axes_.empty() && mesh_.has(MeshProto::kDevices); }

  std::string text() const {
    const std::string devices = absl::StrJoin(mesh_.integers(MeshProto::kDevices), ",");
    if (is_maximal()) return "maximal_mesh[device_id=" + devices + "]";
    const auto append_axis = [](std::string* out, Message axis) {
      absl::StrAppend(out, name_of(axis), "=", axis.integer(MeshProto::kAxisSize));
    };
    const std::string order = mesh_.has(MeshProto::kIota)
                                  ? iota_text(mesh_.message(MeshProto::kIota),
                                              MeshProto::kIotaSizes, MeshProto::kIotaPermutation)
                                  : devices;
    return absl::StrCat("mesh[", absl::StrJoin(axes_, ",", append_axis), "]",
                        order.empty() ? "" : ", device_ids=(" + order + ")");
  }

  // Without braces.
  std::string axes_text(Message holder, int field) const {
    return absl::StrJoin(holder.messages(field), ",", [&](std::string* out, Message ref) {
      const auto axis = static_cast<size_t>(ref.integer(AxisRefProto::kAxis));
      if (axis >= axes_.size()) throw Error("it names an axis that its mesh lacks");
      *out += name_of(axes_[axis]);
      if (!ref.has(AxisRefProto::kSubAxis)) return;
      const Message part = ref.message(AxisRefProto::kSubAxis);
      absl::StrAppend(out, ":(", part.integer(AxisRefProto::kPreSize), ")",
                      part.integer(AxisRefProto::kSize));
    });
  }

 private:
  static std::string name_of(Message axis) {
    const std::string_view name = axis.bytes(MeshProto::kAxisName);
    const auto needs_escape = [](char c) {
      return c == '\'' || c == '\\' || absl::ascii_iscntrl(c);
    };
    if (std::ranges::any_of(name, needs_escape)) throw Error("an axis has a name that text cannot");
    return absl::StrFormat("'%s'", name);
  }

  Message mesh_;
  std::vector<Message> axes_;
};

std::string metadata_list_text(Message holder, int field, Payloads payloads) {
  const auto append = [&](std::string* out, Message one) { *out += metadata_text(one, payloads); };
  const std::string list = absl::StrJoin(holder.messages(field), ",", append);
  return list.empty() ? "" : " metadata={" + list + "}";
}

std::string named_text(Message named, Payloads payloads) {
  using Named = NamedShardingProto;
  const MeshReader mesh(named.message(Named::kMesh));
  const auto append_dimension = [&](std::string* out, Message dimension) {
    const std::string axes = mesh.axes_text(dimension, Named::kDimensionAxes);
    const char* opening = axes.empty() ? "?" : ",?";
    absl::StrAppend(out, "{", axes, dimension.flag(Named::kDimensionIsClosed) ? "" : opening, "}");
  };
  return absl::StrFormat(
      "{%s, [%s], replicated={%s}, unreduced=%s{%s}, manual={%s}%s}", mesh.text(),
      absl::StrJoin(named.messages(Named::kDimensions), ",", append_dimension),
      mesh.axes_text(named, Named::kReplicated),
      word_numbered(Named::kReductions, named.integer(Named::kReduction)),
      mesh.axes_text(named, Named::kUnreduced), mesh.axes_text(named, Named::kManual),
      metadata_list_text(named, Named::kMetadata, payloads));
}

std::string tiling_text(Message sharding) {
  using S = ShardingProto;
  const Ints dimensions = sharding.integers(S::kTileDimensions);
  // XLA reads a tiling of one device so.
  if (std::ranges::count(dimensions, 1) == std::ssize(dimensions)) return "replicated";
  std::string text = absl::StrCat(
      "devices=[", absl::StrJoin(dimensions, ","), "]",
      sharding.has(S::kIotaSizes) ? "<=" + iota_text(sharding, S::kIotaSizes, S::kIotaPermutation)
                                  : absl::StrJoin(sharding.integers(S::kDevices), ","));
  if (sharding.flag(S::kReplicatesLastDimension)) text += " last_tile_dim_replicate";
  const auto append = [](std::string* out, int64_t kind) {
    *out += word_numbered(S::kKinds, kind);
  };
  return text + " last_tile_dims={" + absl::StrJoin(sharding.integers(S::kSubgroups), ",", append) +
         "}";
}

std::string array_sharding_text(Message sharding, Payloads payloads) {
  using S = ShardingProto;
  if (sharding.has(S::kNamed)) return named_text(sharding.message(S::kNamed), payloads);
  std::string text = word_numbered(S::kKinds, sharding.integer(S::kType));
  if (text == "maximal") text += " device=" + absl::StrJoin(sharding.integers(S::kDevices), ",");
  if (text.empty()) text = tiling_text(sharding);
  if (sharding.flag(S::kIsShardGroup)) {
    absl::StrAppend(&text, sharding.flag(S::kIsShardLike) ? " shard_like " : " shard_as ",
                    sharding.integer(S::kShardGroupId));
  }
  return "{" + text + metadata_list_text(sharding, S::kMetadata, payloads) + "}";
}

MessageWriter encode_mesh(const Mesh& mesh) {
  MessageWriter out;
  if (mesh.only_device) return out.set_integers(MeshProto::kDevices, Ints{*mesh.only_device});
  for (size_t i = 0; i < mesh.axis_names.size(); ++i) {
    out.add(MeshProto::kAxes, MessageWriter()
                                  .set(MeshProto::kAxisName, mesh.axis_names[i])
                                  .set(MeshProto::kAxisSize, mesh.grid.dimensions[i]));
  }
  const std::optional<DeviceOrder>& order = mesh.grid.order;
  if (!order || order->sizes().size() <= 1)
    return out.set_integers(MeshProto::kDevices, mesh.grid.listed);
  return out.add(MeshProto::kIota,
                 MessageWriter()
                     .set_integers(MeshProto::kIotaSizes, order->sizes())
                     .set_integers(MeshProto::kIotaPermutation, order->permutation()));
}

void write_axes(MessageWriter& out, int field, std::span<const AxisRef> refs) {
  for (const AxisRef ref : refs) {
    MessageWriter axis;
    axis.set(AxisRefProto::kAxis, ref.axis);
    if (ref.size != 0) {
      axis.add(AxisRefProto::kSubAxis, MessageWriter()
                                           .set(AxisRefProto::kPreSize, ref.pre_size)
                                           .set(AxisRefProto::kSize, ref.size));
    }
    out.add(field, axis);
  }
}

MessageWriter encode_named(const NamedSharding& named, const ArraySharding& sharding) {
  using Named = NamedShardingProto;
  MessageWriter out;
  out.add(Named::kMesh, encode_mesh(named.mesh));
  for (const NamedSharding::Dimension& dimension : named.dimensions) {
    MessageWriter each;
    write_axes(each, Named::kDimensionAxes, dimension.axes);
    out.add(Named::kDimensions, each.set(Named::kDimensionIsClosed, dimension.is_open ? 0 : 1));
  }
  write_axes(out, Named::kReplicated, named.replicated);
  write_axes(out, Named::kUnreduced, named.unreduced);
  for (const std::string& text : sharding.metadata)
    out.add(Named::kMetadata, encode_metadata(text));
  write_axes(out, Named::kManual, named.manual);
  return out.set(Named::kReduction, number_of_word(Named::kReductions, sharding.reduction));
}

void write_tiling(MessageWriter& out, const DeviceGrid& grid,
                  const std::vector<std::string>& subgroups) {
  using S = ShardingProto;
  out.set_integers(S::kTileDimensions, grid.dimensions).set_integers(S::kDevices, grid.listed);
  if (grid.order) {
    out.set_integers(S::kIotaSizes, grid.order->sizes())
        .set_integers(S::kIotaPermutation, grid.order->permutation());
  }
  if (subgroups.size() == 1 && subgroups.front() == "replicated") {
    out.set(S::kReplicatesLastDimension, 1);
    return;
  }
  Ints kinds;
  for (const std::string& kind : subgroups) kinds.push_back(number_of_word(S::kKinds, kind));
  out.set_integers(S::kSubgroups, kinds);
}

MessageWriter encode_array_sharding(const ArraySharding& sharding) {
  using S = ShardingProto;
  MessageWriter out;
  if (sharding.named) return out.add(S::kNamed, encode_named(*sharding.named, sharding));
  out.set(S::kType, number_of_word(S::kKinds, sharding.kind));
  if (sharding.device) out.set_integers(S::kDevices, Ints{*sharding.device});
  if (sharding.grid) write_tiling(out, *sharding.grid, sharding.subgroups);
  for (const std::string& text : sharding.metadata) out.add(S::kMetadata, encode_metadata(text));
  if (!sharding.reduction.empty()) {  // Without a mesh, XLA has only this way to say it.
    out.add(S::kMetadata, encode_metadata("{op_type=\"sdy::reduction_op\" op_name=\"" +
                                          absl::AsciiStrToUpper(sharding.reduction) + "\"}"));
  }
  if (Cursor group(sharding.shard_group); !group.at_end()) {
    out.set(S::kIsShardGroup, 1).set(S::kIsShardLike, group.word() == "shard_like" ? 1 : 0);
    out.set(S::kShardGroupId, group.integer());
  }
  return out;
}

}  // namespace

std::string sharding_text(Message sharding, Payloads payloads) {
  if (sharding.integer(ShardingProto::kType) != number_of_word(ShardingProto::kKinds, "tuple")) {
    return array_sharding_text(sharding, payloads);
  }
  const auto append = [&](std::string* out, Message each) {
    *out += array_sharding_text(each, payloads);
  };
  return "{" + absl::StrJoin(sharding.messages(ShardingProto::kTupleShardings), ",", append) + "}";
}

MessageWriter encode_sharding(std::string_view text) {
  const Sharding sharding = parse_sharding(text);
  if (!sharding.is_tuple) return encode_array_sharding(sharding.arrays.front());
  MessageWriter out;
  out.set(ShardingProto::kType, number_of_word(ShardingProto::kKinds, "tuple"));
  for (const ArraySharding& array : sharding.arrays) {
    out.add(ShardingProto::kTupleShardings, encode_array_sharding(array));
  }
  return out;
}

std::string replica_groups_text(Message instruction) {
  using In = InstructionProto;
  if (instruction.has(In::kIotaReplicaGroups)) {
    const Message iota = instruction.message(In::kIotaReplicaGroups);
    return absl::StrCat(
        "[", iota.integer(GroupsProto::kCount), ",", iota.integer(GroupsProto::kSize),
        "]<=", iota_text(iota, GroupsProto::kIotaSizes, GroupsProto::kIotaPermutation));
  }
  if (instruction.has(In::kMeshReplicaGroups)) {
    const Message groups = instruction.message(In::kMeshReplicaGroups);
    const MeshReader mesh(groups.message(GroupsProto::kMesh));
    return mesh.text() + " {" + mesh.axes_text(groups, GroupsProto::kAxes) + "}";
  }
  const std::vector<Message> groups =
      instruction.has(In::kPlainReplicaGroups)
          ? instruction.messages(In::kPlainReplicaGroups)
          : instruction.message(In::kListedReplicaGroups).messages(GroupsProto::kGroups);
  const auto append = [](std::string* out, Message group) {
    *out += index_text(group.integers(GroupsProto::kMembers));
  };
  return "{" + absl::StrJoin(groups, ",", append) + "}";
}

void write_replica_groups(MessageWriter& instruction, const Attributes& attributes) {
  const ReplicaGroups groups = replica_groups_of(attributes);
  MessageWriter out;
  if (groups.iota && groups.iota->order) {
    out.set(GroupsProto::kCount, groups.count())
        .set(GroupsProto::kSize, groups.size())
        .set_integers(GroupsProto::kIotaSizes, groups.iota->order->sizes())
        .set_integers(GroupsProto::kIotaPermutation, groups.iota->order->permutation());
    instruction.add(InstructionProto::kIotaReplicaGroups, out);
  } else if (groups.mesh) {
    write_axes(out.add(GroupsProto::kMesh, encode_mesh(*groups.mesh)), GroupsProto::kAxes,
               groups.axes);
    instruction.add(InstructionProto::kMeshReplicaGroups, out);
  } else {
    for (const Ints& group : groups.listed) {
      out.add(GroupsProto::kGroups, MessageWriter().set_integers(GroupsProto::kMembers, group));
    }
    instruction.add(InstructionProto::kListedReplicaGroups, out);
  }
}

}  // namespace hlod::proto
