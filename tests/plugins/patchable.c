/* A plugin that tests turn into many by overwriting these strings in the compiled library. */
#include <hlod/abi.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static char name[] = "patchable";
static char version[] = "version_0000";
static char loading[] = "loading:fine";

static int loads(const char* how) { return strcmp(loading + strlen("loading:"), how) == 0; }
static hlod_text text(const char* string) { return (hlod_text){string, strlen(string)}; }

__attribute__((constructor)) static void initialize(void) {
  if (loads("segv")) raise(SIGSEGV);
  while (loads("hang")) pause();
}

/* Given a pipe, waits until the test has opened and closed it. */
static void wait_at_gate(hlod_run* run) {
  const hlod_text gate = run->api->option_text(run, text("gate"));
  char path[4096];
  snprintf(path, sizeof path, "%.*s", (int)gate.size, gate.data);
  FILE* pipe = gate.size ? fopen(path, "r") : NULL;
  if (pipe) fgetc(pipe);
}

/* Names the entry's root after the version, and says whether all was new to it. */
static void run_pass(hlod_run* run, const void* data) {
  (void)data;
  const hlod_api* api = run->api;
  wait_at_gate(run);
  const char* seen = api->take_changes(run)->everything ? "everything" : "some";
  api->remark(run, HLOD_REMARK_APPLIED, text(version), 0, text(seen));
  api->set_name(run, api->root(run, api->entry(run)), text(version));
}

static const hlod_option options[] = {{"gate", HLOD_OPTION_TEXT, "", "A pipe to wait at"}};
static const hlod_pass pass = {.size = sizeof(hlod_pass),
                               .name = name,
                               .run = run_pass,
                               .options = options,
                               .option_count = 1};
static const hlod_pass* const passes[] = {&pass};
static hlod_plugin plugin = {.size = sizeof(hlod_plugin),
                             .abi_version = HLOD_ABI_VERSION,
                             .api_size = sizeof(hlod_api),
                             .passes = passes,
                             .pass_count = 1};

const hlod_plugin* hlod_plugin_entry(void) {
  if (loads("abi2")) ++plugin.abi_version;
  if (loads("more")) plugin.api_size += sizeof(void*);
  return &plugin;
}
