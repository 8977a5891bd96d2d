// The integration rows of CUDA.jl's benchmark suite, each with its wait.
#include "rows/rows.hpp"

namespace pk::bench {
namespace {

constexpr uint64_t columns = 3072;

uint64_t rows_of(const Session& session) { return session.quick() ? 2 : 1536; }

Job byval_job(uint64_t rows, uint32_t slices, const std::string& kernel) {
  const uint64_t count = rows * columns;
  Job job{"byval", kernel, one_per_thread(count), {pk_arg_i64(static_cast<int64_t>(count))}};
  job.shape.grid[1] = slices;
  for (uint32_t slice = 0; slice < slices; ++slice) {
    const Array a = uniform(count);
    const Array b = uniform(count);
    job.expectations.push_back({job.arguments.size(), [=](uint64_t index) { return a[index] + b[index]; }});
    for (const Array& array : {zeros(count), a, b}) job.arguments.emplace_back(Descriptor{array, rows});
  }
  return job;
}

Job add_rows_job(uint64_t rows) {
  const Array x = uniform(rows * columns);
  const Array v = uniform(rows);
  return {"indexing",
          "add_to_rows",
          one_per_thread(rows * 256),
          {pk_arg_i32(columns), x, v, zeros(x.count())},
          {{3, [=](uint64_t index) { return x[index] + v[index / columns]; }}}};
}

// The volume term of the Euler equations, straight from its definition.
class VolumeTerm {
 public:
  static constexpr uint64_t side = 5;
  static constexpr uint64_t nodes = side * side * side;
  enum State : uint64_t { density, momentum, energy = 4, state_count };
  enum Geometry : uint64_t { mass = 9, inverse_mass, height = 13, geometry_count };

  explicit VolumeTerm(uint64_t elements)
      : state(fields(elements, state_count, 1, energy, 20)),
        geometry(fields(elements, geometry_count, 0, mass, 3)),
        derivative(uniform(side * side)) {}

  double operator()(uint64_t index) const {
    const uint64_t element = index / nodes / state_count;
    const uint64_t field = index / nodes % state_count;
    const uint64_t node = index % nodes;
    double sum = 0;
    for (uint64_t direction = 0, stride = 1; direction < 3; ++direction, stride *= side) {
      const uint64_t position = node / stride % side;
      for (uint64_t other = 0; other < side; ++other) {
        sum += derivative[other * side + position] *
               projected_flux(element, node - position * stride + other * stride, field, direction);
      }
    }
    if (field == momentum + 2) sum -= metric(element, mass, node) * value(element, density, node) * gravity;
    return metric(element, inverse_mass, node) * sum;
  }

  Array state;
  Array geometry;
  Array derivative;

 private:
  static constexpr double gravity = 9.81;

  static Array fields(uint64_t elements, uint64_t count, double low, uint64_t raised, double raise) {
    constexpr uint64_t distinct_elements = 101;
    const std::vector<double> values = uniform_values(distinct_elements * count * nodes, low, low + 1);
    std::vector<float> period;
    for (const double value : values) period.push_back(value + (period.size() / nodes % count == raised ? raise : 0));
    return {elements * count * nodes, period};
  }

  double value(uint64_t element, uint64_t field, uint64_t node) const {
    return state[(element * state_count + field) * nodes + node];
  }

  double metric(uint64_t element, uint64_t field, uint64_t node) const {
    return geometry[(element * geometry_count + field) * nodes + node];
  }

  double projected_flux(uint64_t element, uint64_t node, uint64_t field, uint64_t direction) const {
    const auto at = [&](uint64_t which) { return value(element, which, node); };
    double kinetic = 0;
    for (uint64_t axis = 0; axis < 3; ++axis) kinetic += at(momentum + axis) * at(momentum + axis) / (2 * at(density));
    const double pressure = 0.4 * (at(energy) - kinetic - at(density) * gravity * metric(element, height, node));
    double sum = 0;
    for (uint64_t axis = 0; axis < 3; ++axis) {
      const double velocity = at(momentum + axis) / at(density);
      const double flux =
          velocity * (at(field) + (field == energy ? pressure : 0)) + (field == momentum + axis ? pressure : 0);
      sum += metric(element, 3 * axis + direction, node) * flux;
    }
    return metric(element, mass, node) * sum;
  }
};

Job volumerhs_job(uint32_t elements) {
  const VolumeTerm term(elements);
  return {"volumerhs",
          "volumerhs",
          {{elements, 1, 1}, {VolumeTerm::side, VolumeTerm::side, 1}},
          {zeros(term.state.count()), term.state, term.geometry, term.derivative},
          {{0, term, 1e-4, VolumeTerm::state_count * VolumeTerm::nodes}}};
}

}  // namespace

void add_integration_rows(std::vector<Row>& rows) {
  const auto add = [&](const std::string& name, const auto& make) {
    rows.push_back(
        {"integration/" + name, [=](Session& session) { return race(session, gpu_compilers, make(session), 1); }});
  };
  add("byval/reference", [](Session& session) { return byval_job(rows_of(session), 1, "byval_reference"); });
  for (const uint32_t slices : {1, 2, 3}) {
    const std::string number = std::to_string(slices);
    add("byval/slices=" + number,
        [=](Session& session) { return byval_job(rows_of(session), slices, "byval_" + number); });
  }
  add("cudadevrt", [](Session& session) { return add_rows_job(rows_of(session)); });
  rows.push_back({"integration/volumerhs", [](Session& session) {
                    const uint32_t elements = session.quick() ? 3 : session.is_gpu() ? 240'000 : 24'000;
                    return race(session, {Peer::nvrtc, Peer::our_cuda, Peer::pocl}, volumerhs_job(elements), 1);
                  }});
}

}  // namespace pk::bench
