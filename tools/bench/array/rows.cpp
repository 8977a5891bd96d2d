// The array library beside PyTorch, CuPy, JAX, NumPy, CUB and cuBLAS, and beside a plain copy.
#include "rows/rows.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <random>
#include <sstream>

#include "array/task.hpp"

namespace pk::bench {
namespace {

// A program in libexec that answers each task's name with a line of peers and their microseconds. A word after "!"
// says why a peer is absent.
class PeerProgram {
 public:
  PeerProgram(const std::string& name, const std::string& backend) : name_(name) {
    const std::string path = std::filesystem::read_symlink("/proc/self/exe").parent_path() / "../libexec" / name;
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
      throw std::system_error(errno, std::generic_category(), name);
    if (fork() == 0) {
      dup2(ends[1], STDIN_FILENO);
      dup2(ends[1], STDOUT_FILENO);
      // The benchmark's supervisor waits for the end of a pipe that this process would hold open.
      closefrom(STDERR_FILENO + 1);
      execl(path.c_str(), path.c_str(), backend.c_str(), nullptr);
      _exit(1);
    }
    close(ends[1]);
    socket_ = ends[0];
  }

  // Adds each peer's figure, and with `best` the fastest under that name.
  void ask(const std::string& request, Outcome& outcome, std::vector<std::string>& absent, const char* best = nullptr) {
    send(socket_, (request + "\n").c_str(), request.size() + 1, MSG_NOSIGNAL);
    std::string line;
    char letter = 0;
    while (read(socket_, &letter, 1) == 1 && letter != '\n') line += letter;
    if (letter != '\n') absent.push_back(name_ + ": it is not built here, or has ended");
    std::istringstream fields(line);
    double fastest = INFINITY;
    for (std::string peer, figure; std::getline(fields, peer, '\t') && std::getline(fields, figure, '\t');) {
      if (figure.starts_with('!')) {
        absent.push_back(peer + ": " + figure.substr(1));
      } else {
        fastest = std::min(fastest, outcome.figures.emplace_back(Figure{peer, std::stod(figure)}).value);
      }
    }
    if (best != nullptr && std::isfinite(fastest)) outcome.figures.push_back({best, fastest});
  }

 private:
  std::string name_;
  int socket_;
};

void ask_peers(Session& session, const std::string& request, Outcome& outcome, bool with_cub) {
  const bool on_cuda = session.backend_is("cuda");
  if (session.quick() || !(on_cuda || session.backend_is("cpu"))) return;
  std::vector<std::string> absent;
  static PeerProgram python("polykern-bench-python", session.device().backend);
  python.ask(request, outcome, absent, on_cuda && !request.starts_with("first_use") ? "fastest of these" : nullptr);
  if (on_cuda && with_cub) {
    static PeerProgram cub("polykern-bench-cub", "cuda");
    cub.ask(request, outcome, absent);
  }
  for (const std::string& reason : absent) session.note_absent_peer(reason);
}

enum Beside : unsigned { alone = 0, libraries = 1, copy = 2 };

constexpr int64_t most_small = 3'000'000;

Outcome run(Session& session, Task task, unsigned beside) {
  // A matrix product's reference takes the cube of its side.
  const int64_t most_checked = session.quick() || task.operation == "matmul" ? 20'000 : most_small;
  Runner(nullptr, task.shrunk(most_checked)).verify();
  if (session.quick()) return {};
  if (!session.is_gpu())
    task = task.shrunk(task.operation == "matmul" ? 1 << 20 : session.backend_is("cpu") ? 1 << 26 : most_small);

  std::vector<Contender> contenders;
  const auto add = [&](const char* side, const std::function<void()>& job) {
    contenders.push_back({side, [job] { return seconds_of(std::cref(job)); }});
  };
  Runner ours(nullptr, task);
  ours.run();
  add("Polykern", [&] { ours.run(); });
  if ((beside & copy) != 0) add("plain copy", ours.plain_copy());
  std::optional<Runner> on_cuda;
  if (task.size() > most_small && session.sides({Peer::our_cuda}).size() > 1) {
    on_cuda.emplace("cuda", task).run();
    add("Polykern on CUDA", [&] { on_cuda->run(); });
  }
  Outcome outcome = session.race(contenders, 3);
  if ((beside & libraries) != 0) ask_peers(session, task.name(), outcome, true);
  return outcome;
}

// These rows come first, while the caches are empty, and each needs kernels of its own.
Outcome first_use(Session& session, const Task& task) {
  if (session.quick()) return {};
  Runner ours(nullptr, task);
  Outcome outcome{.figures = {{"Polykern", seconds_of([&] { ours.run(); }) * 1e6}}};
  ours.verify();
  ask_peers(session, "first_use/" + task.name(), outcome, false);
  return outcome;
}

using Lengths = std::vector<int64_t>;
const Lengths vector = {512'000};
const Lengths matrix = {1000, 512};
const Lengths triples = {1'000'000, 3};
const Lengths huge = {int64_t{1} << 28};
const Lengths square = {16384, 16384};

void add_row(std::vector<Row>& rows, const std::string& name, const Task& task, unsigned beside = alone) {
  rows.push_back({name, [=](Session& session) { return run(session, task, beside); }});
}

void add_peer_rows(std::vector<Row>& rows) {
  const auto add = [&](const Task& task, bool is_streaming = true) {
    const bool is_large = task.size() > most_small;
    add_row(rows, (is_large ? "peer/large/" : "peer/small/") + task.name(), task,
            libraries | (is_large && is_streaming ? copy : alone));
  };
  for (const char* type : {"float32", "int64"}) {
    for (const auto& [shape, axis] :
         {std::pair{vector, 0}, {matrix, 1}, {matrix, 0}, {triples, 1}, {triples, 0}, {huge, 0}}) {
      for (const char* operation : {"scan", "sum", "sum_plus_one"}) add({operation, type, shape, axis});
    }
  }
  for (const Lengths& shape : {vector, huge}) {
    for (const char* operation : {"copy", "map", "argmin", "reverse"}) add({operation, "float32", shape});
    for (const char* operation : {"select", "sort", "randn"}) add({operation, "float32", shape}, false);
    add({"find_all", "bool", shape}, false);
  }
  for (const int32_t axis : {1, 0}) {
    for (const char* operation : {"sort", "argmin"}) add({operation, "float32", matrix, axis});
  }
  for (const Lengths& shape : {matrix, square}) add({"transpose", "float32", shape});
  add_row(rows, "matmul/float32/4096x4096", {"matmul", "float32", {4096, 4096}}, libraries);
}

// The names are those of CUDA.jl's benchmark suite, which counts axes from the fastest.
void add_standard_rows(std::vector<Row>& rows) {
  const auto add = [&](const std::string& name, const Task& task) { add_row(rows, "array/" + name, task); };
  for (const auto& [label, type] : {std::pair<std::string, std::string>{"Float32", "float32"}, {"Int64", "int64"}}) {
    for (const auto& [form, shape, axis] : {std::tuple{"/1d", vector, 0},
                                            {"/dims=1", matrix, 1},
                                            {"/dims=1L", triples, 1},
                                            {"/dims=2", matrix, 0},
                                            {"/dims=2L", triples, 0}}) {
      const std::string end = shape == vector ? "_to_host" : "";
      add("accumulate/" + label + form, {"scan", type, shape, axis});
      add("reductions/reduce/" + label + form, {"sum" + end, type, shape, axis});
      add("reductions/mapreduce/" + label + form, {"sum_plus_one" + end, type, shape, axis});
    }
    add("random/rand/" + label, {"rand", type, vector});
    add("random/rand!/" + label, {"rand_in_place", type, vector});
  }
  for (const auto& [label, type] : {std::pair<std::string, std::string>{"bool", "bool"}, {"int", "int64"}}) {
    add("iteration/findall/" + label, {"find_all", type, vector});
    add("iteration/findfirst/" + label, {"find_first", type, vector});
  }
  for (const auto& [name, operation, shape, axis] :
       std::initializer_list<std::tuple<const char*, const char*, Lengths, int32_t>>{
           {"broadcast", "fill", matrix, 0},
           {"iteration/findmin/1d", "argmin_to_host", vector, 0},
           {"iteration/findmin/2d", "argmin_with_values", matrix, 1},
           {"iteration/logical", "mask", vector, 0},
           {"iteration/scalar", "read_ten", vector, 0},
           {"permutedims/2d", "transpose", matrix, 0},
           {"permutedims/3d", "transpose", {25, 40, 512}, 0},
           {"permutedims/4d", "transpose", {10, 10, 10, 512}, 0},
           {"random/randn/Float32", "randn", vector, 0},
           {"random/randn!/Float32", "randn_in_place", vector, 0},
           {"reverse/1d", "reverse", vector, 0},
           {"reverse/1dL", "reverse", {3'000'000}, 0},
           {"reverse/1dL_inplace", "reverse_in_place", {3'000'000}, 0},
           {"reverse/1d_inplace", "reverse_in_place", vector, 0},
           {"reverse/2d", "reverse", matrix, 1},
           {"reverse/2dL", "reverse", triples, 1},
           {"reverse/2dL_inplace", "reverse_in_place", triples, 0},
           {"reverse/2d_inplace", "reverse_in_place", matrix, 1},
           {"sorting/1d", "sort", vector, 0},
           {"sorting/2d", "sort", matrix, 1},
           {"sorting/by", "sort_by_sine", vector, 0}}) {
    add(name, {operation, "float32", shape, axis});
  }
}

void add_bandwidth_rows(std::vector<Row>& rows) {
  for (const Lengths& shape : {square, Lengths{int64_t{1} << 26, 3}}) {
    for (const int32_t axis : {0, 1}) {
      for (const char* operation : {"sum", "scan", "reverse"}) {
        const Task task{operation, "float32", shape, axis};
        add_row(rows, "bandwidth/" + task.name(), task, copy);
      }
    }
  }
}

// About 2^26 elements each.
void add_random_rows(std::vector<Row>& rows) {
  std::mt19937 random(2);
  for (int count = 0; count < 30; ++count) {
    Task task{
        std::array{"map", "reverse", "transpose", "sum", "argmin", "scan"}.at(count % 6),
        std::array{"int8", "int16", "float16", "int32", "float32", "float32", "int64", "float64"}.at(random() % 8)};
    for (uint32_t axes = 1 + random() % 3; axes > 0; --axes) task.shape.push_back(2 + random() % (2U << random() % 8));
    task.shape.insert(task.shape.begin() + random() % (task.shape.size() + 1), (int64_t{1} << 26) / task.size());
    task.axis = static_cast<int32_t>(random() % task.shape.size());
    task.step = random() % 5 == 0 ? 2 : 1;
    task.column_major = random() % 4 == 0;
    // Long sums would pass the largest float16.
    if (task.type == "float16" && (task.operation == "sum" || task.operation == "scan")) task.type = "bfloat16";
    add_row(rows, "random_shape/" + task.name(), task, copy);
  }
}

}  // namespace

void add_array_rows(std::vector<Row>& rows) {
  for (const Task& task : std::initializer_list<Task>{{"map", "float32", vector},
                                                      {"sum", "float32", matrix, 1},
                                                      {"sum_plus_one", "float32", vector},
                                                      {"argmin", "float32", matrix},
                                                      {"scan", "float32", vector},
                                                      {"scan", "float32", matrix},
                                                      {"select", "float32", vector},
                                                      {"sort", "float32", vector},
                                                      {"transpose", "float32", matrix},
                                                      {"randn", "float32", vector}}) {
    rows.push_back({"first_use/" + task.name(), [=](Session& session) { return first_use(session, task); }});
  }
  add_standard_rows(rows);
  add_peer_rows(rows);
  add_bandwidth_rows(rows);
  add_random_rows(rows);
}

}  // namespace pk::bench
