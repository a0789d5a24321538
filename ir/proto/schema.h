// The field numbers of XLA's hlo.proto that several files need. Those of a message that one file
// reads and writes stand in that file, and an attribute's in attributes.def.
#pragma once

#include <cstdint>

namespace hlod::proto {

// clang-format off
struct ModuleProto {
  static constexpr int kName = 1, kEntryName = 2, kComputations = 3, kProgramShape = 4,
      kEntryId = 6, kSchedule = 7, kAliases = 8, kDeviceAssignment = 15, kStackFrames = 17,
      kBufferDonors = 18, kFrontendAttributes = 19, kOriginRecoveryTable = 20, kPayloads = 22,
      kDebugAttributes = 24;
};

struct ComputationProto {
  static constexpr int kName = 1, kInstructions = 2, kProgramShape = 4, kId = 5, kRootId = 6,
      kIsFusion = 7, kExecutionThread = 8;
};

// What text calls a domain's entry, hlo.proto calls its exit. The names here are the text's.
struct InstructionProto {
  static constexpr int kName = 1, kOpcode = 2, kShape = 3, kMetadata = 7, kLiteral = 8,
      kParameterNumber = 9, kDimensions = 14, kDynamicSliceSizes = 20, kChannelId = 26,
      kDotDimensions = 30, kGatherDimensions = 33, kGatherSliceSizes = 34, kId = 35,
      kOperandIds = 36, kControlPredecessorIds = 37, kCalleeIds = 38, kBackendConfig = 43,
      kAllReduceId = 45, kScatterDimensions = 48, kPlainReplicaGroups = 49, kPrecisionConfig = 51,
      kDomainExit = 54, kDomainEntry = 55, kConstrainLayout = 56, kTriangularSolveOptions = 59,
      kCholeskyOptions = 62, kRngAlgorithm = 70, kIsCrossProgramPrefetch = 73,
      kCrossProgramPrefetchIndex = 80, kListedReplicaGroups = 87, kRaggedDotDimensions = 90,
      kIotaReplicaGroups = 92, kMeshReplicaGroups = 93, kIsAssociative = 96,
      kBackendConfigPayload = 99;
  static constexpr int kLastKnown = 100;
};
// clang-format on

struct ScheduleProto {
  static constexpr int kSequences = 1;       // A map from a computation's id to a sequence.
  static constexpr int kInstructionIds = 1;  // Of a sequence.
};

struct PayloadProto {
  static constexpr int kValue = 1, kId = 2;
};

struct PairProto {
  static constexpr int kSource = 1, kTarget = 2;
};

struct MapEntry {
  static constexpr int kKey = 1, kValue = 2;
};

// An instruction's id is `computation << 32 | local`, and an edge is resolved by the local half.
// Before 2025 ids were unique in the module, and had no upper half.
inline constexpr int kLocalIdBits = 32;
inline uint32_t local_id(int64_t id) { return static_cast<uint32_t>(id); }

}  // namespace hlod::proto
