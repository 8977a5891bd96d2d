// Plain and checked accesses to one element a thread.
#include "rows/rows.hpp"

namespace pk::bench {
namespace {

constexpr uint32_t block = 512;
constexpr uint64_t standard_count = 1000 * block;

Job copy_job(const char* file, const char* kernel, uint64_t count) {
  const Array source = uniform(count);
  return {file,
          kernel,
          one_per_thread(count, block),
          {source, zeros(count)},
          {{1, [=](uint64_t index) { return source[index]; }, 0}}};
}

Job draw_job() {
  // Every element starts outside [0, 1].
  const Array values = uniform(standard_count, 2, 3);
  return {"slices", "draw", one_per_thread(standard_count, block), {values}, {{0, [](uint64_t) { return 0.5; }, 0.5}}};
}

Outcome cost_of_checks(Session& session, uint64_t count, int launches) {
  const auto contender = [&](const std::string& side, const char* kernel) {
    const auto prepared = std::make_shared<Prepared>(session.ours(), copy_job("slices", kernel, count));
    return Contender{side, [=] { return prepared->time(launches); }};
  };
  return session.race({contender(session.ours().name(), "copy_checked"), contender("unchecked", "copy_unchecked")});
}

}  // namespace

void add_indexing_rows(std::vector<Row>& rows) {
  rows.push_back({"kernel/indexing", [](Session& session) {
                    return race(session, gpu_compilers, copy_job("indexing", "copy_elements", standard_count), 1);
                  }});
  rows.push_back({"kernel/indexing_checked", [](Session& session) {
                    return race(session, {}, copy_job("slices", "copy_checked", standard_count), 1);
                  }});
  rows.push_back({"kernel/rand", [](Session& session) { return race(session, {}, draw_job(), 1); }});
  rows.push_back({"slice/small",
                  [](Session& session) { return cost_of_checks(session, standard_count, session.quick() ? 1 : 100); }});
  rows.push_back({"slice/large", [](Session& session) {
                    return cost_of_checks(session, session.quick() ? block : session.is_gpu() ? 1 << 28 : 1 << 24, 2);
                  }});
}

}  // namespace pk::bench
