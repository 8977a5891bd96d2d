// The public functions of graphs.
#include "core/launch/graph.hpp"
#include "support/caller.hpp"

using namespace pk::core;

pk_status pk_graph_create(pk_device device, pk_graph* graph) {
  return guard(__func__, [&] {
    pk_graph& result = cleared(graph, "graph");
    result = make_handle(std::make_shared<Graph>(device_of(device)));
  });
}

pk_status pk_graph_add_launch(pk_graph graph, pk_kernel kernel, const pk_launch_config* config, const pk_arg* args,
                              uint32_t arg_count, uint32_t* step) {
  return guard(__func__, [&] {
    clear(step);
    const Pin<Graph> pinned(graph);
    const uint32_t position =
        pinned->add_launch(Pin<Kernel>(kernel).share(), config, required_array(args, arg_count, "args"));
    if (step != nullptr) *step = position;
  });
}

pk_status pk_graph_add_copy(pk_graph graph, pk_buffer destination, uint64_t destination_offset, pk_buffer source,
                            uint64_t source_offset, uint64_t size) {
  return guard(__func__, [&] {
    const Pin<Graph> pinned(graph);
    const Pin<Buffer> written(destination);
    const Pin<Buffer> read(source);
    require_same_device(written->device, "destination", pinned->device());
    require_same_device(read->device, "source", pinned->device());
    const auto [to, from] = copy_ranges(*written, destination_offset, *read, source_offset, size);
    pinned->add(CopyPlan(to, from), {written.share(), read.share()});
  });
}

pk_status pk_graph_add_fill(pk_graph graph, pk_buffer buffer, uint64_t offset, uint64_t size, const void* pattern,
                            uint32_t pattern_size) {
  return guard(__func__, [&] {
    const Pin<Graph> pinned(graph);
    const Pin<Buffer> written(buffer);
    require_same_device(written->device, "buffer", pinned->device());
    pinned->add(FillPlan(Range::of(*written, offset, size), pattern, pattern_size), {written.share()});
  });
}

pk_status pk_graph_add_copy_box(pk_graph graph, pk_buffer destination, const pk_box_layout* destination_layout,
                                pk_buffer source, const pk_box_layout* source_layout, const pk_box* box) {
  return guard(__func__, [&] {
    const Pin<Graph> pinned(graph);
    const Pin<Buffer> written(destination);
    const Pin<Buffer> read(source);
    require_same_device(written->device, "destination", pinned->device());
    require_same_device(read->device, "source", pinned->device());
    pinned->add(BoxCopyPlan(BoxRange::of(*written, destination_layout, box, "destination"),
                            BoxRange::of(*read, source_layout, box, "source")),
                {written.share(), read.share()});
  });
}

pk_status pk_graph_add_fill_box(pk_graph graph, pk_buffer buffer, const pk_box_layout* layout, const pk_box* box,
                                const void* pattern, uint32_t pattern_size) {
  return guard(__func__, [&] {
    const Pin<Graph> pinned(graph);
    const Pin<Buffer> written(buffer);
    require_same_device(written->device, "buffer", pinned->device());
    pinned->add(BoxFillPlan(BoxRange::of(*written, layout, box), pattern, pattern_size), {written.share()});
  });
}

pk_status pk_graph_add_call(pk_graph graph, pk_host_function function, void* user_data) {
  return guard(__func__, [&] { Pin<Graph>(graph)->add_call(HostCall::of(function, user_data)); });
}

pk_status pk_graph_set_args(pk_graph graph, uint32_t step, const pk_arg* args, uint32_t arg_count) {
  return guard(__func__, [&] { Pin<Graph>(graph)->set_args(step, required_array(args, arg_count, "args")); });
}

pk_status pk_graph_launch(pk_queue queue, pk_graph graph) {
  return guard(__func__, [&] {
    const Pin<Queue> runner(queue);
    Pin<Graph>(graph)->launch(*runner);
  });
}

pk_status pk_graph_release(pk_graph graph) { return release_handle<Graph>(__func__, graph); }
