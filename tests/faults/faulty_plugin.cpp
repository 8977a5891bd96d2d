// The CPU plugin does the work at once. But the core is told so only later, and an object that goes before the core
// could know its work to be done is caught.
#include "faulty_plugin.hpp"

#include <dlfcn.h>

#include <polykern/plugin.hpp>

// Never destroyed, since the core's threads go on during exit.
extern "C" PK_API pk::test::FaultyDriver* const faulty_driver;
pk::test::FaultyDriver* const faulty_driver = new pk::test::FaultyDriver;

namespace pk::test {
namespace {

using plugin::Error;
using Lock = std::unique_lock<std::recursive_mutex>;

constexpr uint64_t object_size = 1 << 20;

FaultyDriver& driver = *faulty_driver;
const pk_plugin* cpu = nullptr;

void check(pk_code code) {
  if (code != PK_SUCCESS) throw Error(code, "the CPU plugin failed");
}

bool is_planting_thread() { return std::this_thread::get_id() == driver.thread; }

bool strikes(const std::string& entry, bool makes_something) {
  const Fault& fault = driver.fault;
  if (fault.code == PK_SUCCESS || (fault.code == PK_ERROR_OUT_OF_MEMORY && !makes_something)) return false;
  if (fault.length == Fault::Length::on_other_threads) {
    return !is_planting_thread() && driver.calls++ % 2 == fault.position;
  }
  if (driver.has_struck) return fault.length == Fault::Length::lasting;
  if (!is_planting_thread()) return false;
  const bool polls_again = std::exchange(driver.last_entry, entry) == entry && entry.ends_with("_query");
  return entry == fault.entry && !polls_again && driver.calls++ == fault.position;
}

// All of a device's work is numbered in one sequence.
struct Card {
  Lock enter(const std::string& entry, bool makes_something = false) {
    Lock lock(driver.mutex);
    if (!is_faulty || !strikes(entry, makes_something)) return lock;
    driver.has_struck = true;
    if (driver.fault.code == PK_ERROR_DEVICE_LOST) known_done = submitted;
    throw Error(driver.fault.code, "a planted fault in " + entry);
  }

  // The test's own thread mostly gives up polling, and sleeps.
  bool poll(uint64_t work) {
    if (!is_planting_thread() || ++polls % 256 == 0) known_done = std::max(known_done, work);
    return work <= known_done;
  }

  uint64_t run(pk_code code) {
    check(code);
    check(cpu->event_record(queue, event));
    check(cpu->event_wait(event));
    return ++submitted;
  }

  bool is_faulty = true;
  pk_plugin_device device = nullptr;
  pk_plugin_queue queue = nullptr;
  pk_plugin_event event = nullptr;
  uint64_t submitted = 0;
  uint64_t polls = 0;
  uint64_t known_done = 0;
};

// Counts an object, and checks that it outlives its work.
struct Tracked {
  Tracked(Card& card, const char* kind, uint64_t size = 0) : card(card), kind(kind), size(card.is_faulty ? size : 0) {
    if (this->size > driver.free_size) throw Error(PK_ERROR_OUT_OF_MEMORY, "the card is full");
    driver.free_size -= this->size;
    if (card.is_faulty) ++driver.live[kind];
  }
  Tracked(const Tracked&) = delete;
  Tracked& operator=(const Tracked&) = delete;

  ~Tracked() {
    const Lock lock(driver.mutex);
    driver.free_size += size;
    if (card.is_faulty) --driver.live[kind];
    if (last_work > card.known_done) driver.broken_rules.push_back(kind + " was destroyed with work in flight");
  }

  Card& card;
  std::string kind;
  uint64_t size;
  uint64_t last_work = 0;
};

struct Memory : Tracked {
  using Tracked::Tracked;
  pk_plugin_memory real{};
};

void note_use(const pk_plugin_memory& memory, uint64_t work) {
  if (memory.handle != nullptr) static_cast<Memory*>(memory.handle)->last_work = work;
}

struct Event : plugin::Event, Tracked {
  explicit Event(Card& card) : Tracked(card, "event") {}

  bool reached() override {
    const Lock lock = card.enter("event_query");
    return card.poll(recorded());
  }

  void wait() override {
    const Lock lock = card.enter("event_wait");
    card.known_done = std::max(card.known_done, recorded());
  }

  double seconds_since(plugin::Event& /*start*/) override {
    const Lock lock = card.enter("event_elapsed");
    return 0;
  }

  uint64_t recorded() const {
    if (!work) driver.broken_rules.emplace_back("an event was used before it was recorded");
    return work.value_or(0);
  }

  std::optional<uint64_t> work;
};

struct Kernel : plugin::Kernel, Tracked {
  Kernel(Card& card, pk_plugin_module module, const pk_plugin_kernel_desc& desc)
      : Tracked(card, "kernel", object_size) {
    check(cpu->kernel_create(module, &desc, &real, &real_info));
  }
  ~Kernel() override { cpu->kernel_destroy(real); }

  void describe(pk_plugin_kernel_info& info) override { info = real_info; }

  Suggestion suggest_size(uint32_t /*dynamic_shared_size*/) override {
    const Lock lock = card.enter("kernel_suggest_size");
    return {1, 1};
  }

  pk_plugin_kernel real = nullptr;
  pk_plugin_kernel_info real_info{.struct_size = sizeof real_info};
};

struct Module : plugin::Module, Tracked {
  Module(Card& card, std::string_view code) : Tracked(card, "module", object_size) {
    check(cpu->module_load(card.device, code.data(), code.size(), &real));
  }
  ~Module() override { cpu->module_unload(real); }

  std::vector<std::string> kernel_symbols() override {
    const Lock lock = card.enter("module_list_kernels");
    return {};
  }

  Variable find_variable(const char* symbol) override {
    const Lock lock = card.enter("module_find_variable");
    Variable found{};
    check(cpu->module_find_variable(real, symbol, &found.memory, &found.size));
    return found;
  }

  std::unique_ptr<plugin::Kernel> create_kernel(const pk_plugin_kernel_desc& desc) override {
    const Lock lock = card.enter("kernel_create", true);
    return std::make_unique<Kernel>(card, real, desc);
  }

  pk_plugin_module real = nullptr;
};

// Any number stands for the same stream.
struct Queue : plugin::Queue, Tracked {
  explicit Queue(Card& card) : Tracked(card, "queue", object_size) {}

  void run(pk_plugin_launch launch) {
    auto& kernel = plugin::kernel_of<Kernel>(launch);
    launch.kernel = kernel.real;
    kernel.last_work = last_work = card.run(cpu->queue_launch(card.queue, &launch));
  }

  void run(const pk_plugin_copy& copy) {
    last_work = card.run(cpu->queue_copy(card.queue, &copy));
    note_use(copy.destination, last_work);
    note_use(copy.source, last_work);
  }

  void run(const pk_plugin_fill& fill) {
    last_work = card.run(cpu->queue_fill(card.queue, &fill));
    note_use(fill.destination, last_work);
  }

  template <class Work>
  void enqueue(const char* entry, const Work& work) {
    const Lock lock = card.enter(entry, true);
    run(work);
  }

  void launch(const pk_plugin_launch& launch) override { enqueue("queue_launch", launch); }
  void copy(const pk_plugin_copy& copy) override { enqueue("queue_copy", copy); }
  void fill(const pk_plugin_fill& fill) override { enqueue("queue_fill", fill); }

  void write(const pk_plugin_memory& destination, std::span<const std::byte> source) override {
    void* host = const_cast<std::byte*>(source.data());
    enqueue("queue_write",
            pk_plugin_copy{destination, {nullptr, reinterpret_cast<uintptr_t>(host), host}, source.size()});
  }

  bool idle() override {
    const Lock lock = card.enter("queue_query");
    return card.poll(last_work);
  }

  void record(plugin::Event& event) override {
    const Lock lock = card.enter("event_record");
    static_cast<Event&>(event).work = last_work;
  }

  void wait_for(plugin::Event& event) override {
    const Lock lock = card.enter("queue_wait_event");
    last_work = std::max(last_work, static_cast<Event&>(event).recorded());
  }

  int64_t native_stream() override {
    const Lock lock = card.enter("queue_get_stream");
    return 1;
  }

  void wait_for_stream(int64_t /*stream*/) override { const Lock lock = card.enter("queue_wait_stream"); }
};

struct Graph : plugin::Graph, Tracked {
  struct Step {
    std::optional<pk_plugin_launch> launch;
    std::optional<pk_plugin_copy> copy;
    std::optional<pk_plugin_fill> fill;
    std::vector<std::max_align_t> arguments;
  };

  Graph(Card& card, std::span<const pk_plugin_step> given) : Tracked(card, "graph"), steps(given.size()) {
    for (size_t index = 0; index < given.size(); ++index) {
      if (given[index].launch != nullptr) keep(steps[index], *given[index].launch);
      if (given[index].copy != nullptr) steps[index].copy = *given[index].copy;
      if (given[index].fill != nullptr) steps[index].fill = *given[index].fill;
    }
  }

  static void keep(Step& step, pk_plugin_launch launch) {
    step.arguments.resize(launch.argument_size / sizeof(std::max_align_t) + 1);
    launch.arguments = std::memcpy(step.arguments.data(), launch.arguments, launch.argument_size);
    step.launch = launch;
  }

  void update(uint32_t step, const pk_plugin_launch& launch) override {
    const Lock lock = card.enter("graph_update");
    keep(steps.at(step), launch);
  }

  void launch(plugin::Queue& base) override {
    const Lock lock = card.enter("graph_launch", true);
    auto& queue = static_cast<Queue&>(base);
    for (const Step& step : steps) {
      if (step.launch) queue.run(*step.launch);
      if (step.copy) queue.run(*step.copy);
      if (step.fill) queue.run(*step.fill);
    }
    last_work = queue.last_work;
  }

  std::vector<Step> steps;
};

struct Device : plugin::Device {
  explicit Device(bool is_faulty) : card{is_faulty} {
    const Lock lock = card.enter("device_open", true);
    const char* cpu_target = nullptr;
    check(cpu->device_open(0, &card.device, &cpu_target));
    check(cpu->queue_create(card.device, &card.queue));
    check(cpu->event_create(card.device, 0, &card.event));
    own_target = cpu_target;
  }

  template <class Class, class... Arguments>
  std::unique_ptr<Class> create(const char* entry, Arguments... arguments) {
    const Lock lock = card.enter(entry, true);
    return std::make_unique<Class>(card, arguments...);
  }

  const std::string& target() override { return own_target; }

  pk_plugin_memory create_memory(pk_memory_kind kind, void* wrapped, uint64_t size) override {
    auto memory = create<Memory>("memory_create", "memory", size);
    check(cpu->memory_create(card.device, kind, wrapped, size, &memory->real));
    const pk_plugin_memory real = memory->real;
    return {memory.release(), real.address, real.host};
  }

  void destroy_memory(pk_memory_kind kind, const pk_plugin_memory& memory) noexcept override {
    const std::unique_ptr<Memory> own(static_cast<Memory*>(memory.handle));
    cpu->memory_destroy(card.device, kind, &own->real);
  }

  std::unique_ptr<plugin::Queue> create_queue() override { return create<Queue>("queue_create"); }
  std::unique_ptr<plugin::Queue> import_queue(int64_t /*stream*/) override { return create<Queue>("queue_import"); }
  std::unique_ptr<plugin::Event> create_event(bool /*timed*/) override { return create<Event>("event_create"); }
  std::unique_ptr<plugin::Module> load_module(std::string_view code) override {
    return create<Module>("module_load", code);
  }
  std::unique_ptr<plugin::Graph> create_graph(std::span<const pk_plugin_step> steps) override {
    return create<Graph>("graph_create", steps);
  }

  void describe_native(pk_native_device& /*native*/) override { const Lock lock = card.enter("device_get_native"); }

  pk_plugin_memory import_memory(uint64_t address, uint64_t /*size*/) override {
    const Lock lock = card.enter("memory_import");
    return {nullptr, address, reinterpret_cast<void*>(address)};
  }

  void make_stream_wait(int64_t /*stream*/, plugin::Event& event) override {
    const Lock lock = card.enter("stream_wait_event");
    static_cast<Event&>(event).recorded();
  }

  void record_all(plugin::Event& event) override {
    const Lock lock = card.enter("event_record_all");
    static_cast<Event&>(event).work = card.submitted;
  }

  Card card;
  std::string own_target;
};

struct Backend : plugin::Backend {
  static constexpr bool has_graphs = true;
  static constexpr bool has_inline_writes = true;
  static constexpr bool has_native_devices = true;
  static constexpr bool has_imports = true;
  static constexpr bool has_streams = true;

  Backend() {
    const Lock lock = Card().enter("start");
    const auto get = reinterpret_cast<decltype(&pk_plugin_get)>(dlsym(dlopen(CPU_PLUGIN, RTLD_NOW), "pk_plugin_get"));
    uint32_t count = 0;
    cpu = get(PK_PLUGIN_VERSION, plugin::host);
    check(cpu->start(&count));
  }

  uint32_t device_count() override { return 2; }

  // The core polls a software device only briefly, so its waits reach event_wait.
  void describe(uint32_t /*index*/, pk_device_info& info) override {
    const Lock lock = Card().enter("device_describe");
    check(cpu->device_describe(0, &info));
    info.kind = PK_DEVICE_SOFTWARE;
  }

  std::unique_ptr<plugin::Device> open(uint32_t index) override { return std::make_unique<Device>(index == 0); }

  Import import_device(const pk_native_device& /*native*/) override {
    const Lock lock = Card().enter("device_import");
    return {0, nullptr};
  }
};

}  // namespace
}  // namespace pk::test

const pk_plugin* pk_plugin_get(uint32_t /*version*/, const pk_plugin_host* host) {
  return pk::plugin::table<pk::test::Backend>(host);
}
