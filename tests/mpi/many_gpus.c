/* The CPU plugin, posing as a machine's several devices. The one that BROKEN_GPU numbers does not open. */
#include <dlfcn.h>
#include <polykern/plugin.h>
#include <stdlib.h>

static const uint32_t kinds[] = {PK_DEVICE_SOFTWARE, PK_DEVICE_DISCRETE_GPU, PK_DEVICE_INTEGRATED_GPU,
                                 PK_DEVICE_DISCRETE_GPU, PK_DEVICE_DISCRETE_GPU};

static const pk_plugin_host* core;
static const pk_plugin* cpu;

static pk_code start(uint32_t* device_count) {
  const pk_code code = cpu->start(device_count);
  *device_count = sizeof kinds / sizeof kinds[0];
  return code;
}

static pk_code describe(uint32_t index, pk_device_info* info) {
  const pk_code code = cpu->device_describe(0, info);
  info->kind = kinds[index];
  return code;
}

static pk_code open_device(uint32_t index, pk_plugin_device* device, const char** target) {
  const char* broken = getenv("BROKEN_GPU");
  if (broken == NULL || strtoul(broken, NULL, 10) != index) return cpu->device_open(0, device, target);
  core->fail("the card is busy", NULL);
  return PK_ERROR_DRIVER;
}

const pk_plugin* pk_plugin_get(uint32_t version, const pk_plugin_host* host) {
  static pk_plugin table;
  const pk_plugin* (*get)(uint32_t, const pk_plugin_host*) = dlsym(dlopen(CPU_PLUGIN, RTLD_NOW), "pk_plugin_get");
  core = host;
  cpu = get(version, host);
  table = *cpu;
  table.start = start;
  table.device_describe = describe;
  table.device_open = open_device;
  return &table;
}
