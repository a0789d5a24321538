/* -(-x) becomes x, on the C ABI alone. */
#include <hlod/abi.h>
#include <stdlib.h>
#include <string.h>

/* Our own numbers for the opcodes that `plugin` names below. */
enum { NEGATE };

static hlod_text text(const char* string) { return (hlod_text){string, strlen(string)}; }

static void simplify(hlod_run* run, hlod_instruction outer) {
  const hlod_api* api = run->api;
  if (!api->exists(run, outer) || api->opcode(run, outer) != NEGATE) return;
  const hlod_instruction inner = api->operand(run, outer, 0);
  if (api->opcode(run, inner) != NEGATE) return;
  if (api->replace(run, outer, api->operand(run, inner, 0))) {
    api->remark(run, HLOD_REMARK_APPLIED, text("double-negation"), outer, text(""));
  }
}

static void run_pass(hlod_run* run, const void* data) {
  (void)data;
  /* A list is only valid until the next call, so it has to be copied. */
  const hlod_handles list = run->api->computations(run);
  hlod_computation* computations = malloc(list.size * sizeof *computations);
  if (!computations) {
    run->api->fail(run, text("ran out of memory"));
    return;
  }
  memcpy(computations, list.data, list.size * sizeof *computations);
  for (size_t i = 0; i < list.size; ++i) {
    if (!run->api->computation_exists(run, computations[i])) continue;
    hlod_instruction next = run->api->first_instruction(run, computations[i]);
    while (next) {
      const hlod_instruction current = next;
      next = run->api->next(run, current);
      simplify(run, current);
    }
  }
  free(computations);
}

static const hlod_pass pass = {.size = sizeof(hlod_pass),
                               .name = "double-negation",
                               .description = "-(-x) becomes x",
                               .run = run_pass};
static const hlod_pass* const passes[] = {&pass};
static const hlod_plugin plugin = {.size = sizeof(hlod_plugin),
                                   .abi_version = HLOD_ABI_VERSION,
                                   .api_size = sizeof(hlod_api),
                                   .passes = passes,
                                   .pass_count = 1,
                                   .opcodes = "negate"};

const hlod_plugin* hlod_plugin_entry(void) { return &plugin; }
