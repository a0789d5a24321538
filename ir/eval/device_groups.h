// Which devices take part in a collective together, and how many a module needs.
#pragma once

#include <span>
#include <vector>

#include "ir/core/module.h"
#include "ir/verify/device_counts.h"

namespace hlod::eval {

bool is_permute(Opcode opcode);
// A collective that moves values, as the end of an asynchronous one does not.
bool starts_exchange(Opcode opcode);

// Its replica groups in any notation, or the pairs of a permute.
std::vector<Ints> written_groups(const Instruction& collective);

// Whether a parameter is declared to be the same on all devices.
bool is_replicated(const Instruction& parameter);

// Device numbers, in the order in which a group's values are combined. The group of a permute has
// every device that its pairs could name, in the order of those names. Throws Error if the
// collective names a device beyond `counts`.
std::vector<Ints> device_groups(const Instruction& collective, DeviceCounts counts);

// How many replicas and partitions it takes to tell apart what these modules compute: one device
// unless they have a collective or an id. The header decides, then the collectives. Where nothing
// does there are several, since the module could run on any number. Throws Error for too many.
DeviceCounts devices_to_simulate(std::span<const Module* const> modules);

}  // namespace hlod::eval
