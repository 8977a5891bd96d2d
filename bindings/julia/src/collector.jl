# The garbage collector sees a few bytes for each array, whatever the device holds for it, so it has to be told.

"What a queue has allocated, in bytes, and when that calls for a collection."
mutable struct Collector
    const device::C.pk_device
    const memory_size::Int
    # Storing this much takes longer than a collection of the young objects.
    const worth_collecting::Int
    @atomic since_collection::Int
    @atomic since_wait::Int
    @atomic used_after_full::Int
    @atomic next_full_time::UInt64
end

function Collector(device::C.pk_device, info::C.pk_device_info)
    return Collector(device, info.memory_size, unsafe_string(info.backend) == "cpu" ? 1 << 20 : 64 << 20, 0, 0, 0, 0)
end

used_size(collector::Collector) =
    Int(output(out -> C.pk_device_get_pool_info(collector.device, out), C.pk_pool_info).used_size)

function collect_fully(collector::Collector)
    start = time_ns()
    GC.gc()
    @atomic collector.next_full_time = start + 20 * (time_ns() - start)
    @atomic collector.used_after_full = used_size(collector)
    return
end

function note_allocation(collector::Collector, size::Int)
    @atomic collector.since_wait += size
    (@atomic collector.since_collection += size) > collector.memory_size ÷ 16 || return
    @atomic collector.since_collection = 0
    GC.gc(false)
    used_size(collector) > collector.memory_size ÷ 2 && collect_fully(collector)
    return
end

"""
Comes before deferred work starts, which stores every result that has not been released.

An array that outlives two collections is freed only by a full one, which is thousands of times slower. So once such
arrays may have piled up, the next collection is a full one, and those get a twentieth of the time at most.
"""
function release_temporaries(collector::Collector)
    (@atomicswap collector.since_wait = 0) >= collector.worth_collecting || return
    if used_size(collector) - (@atomic collector.used_after_full) <= collector.memory_size ÷ 16
        GC.gc(false)
    elseif time_ns() >= (@atomic collector.next_full_time)
        collect_fully(collector)
    end
    return
end
