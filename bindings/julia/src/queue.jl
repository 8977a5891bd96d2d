"""
    Queue([selector])

An in-order stream of work on the device that `selector` names, such as `"cuda:1"` or `"vulkan,cpu"`. Without one, it
follows `POLYKERN_BACKEND`, or takes the best GPU, else the CPU. Queues of one device share their arrays and kernels.
"""
mutable struct Queue <: Owner{C.pk_queue}
    const handle::C.pk_queue
    const device::C.pk_device
    const collector::Collector

    function Queue(selector::Union{AbstractString, Nothing} = nothing)
        device = output(out -> C.pk_device_open(something(selector, C_NULL), out), C.pk_device)
        try
            info = output(out -> C.pk_device_get_info(device, out), C.pk_device_info)
            handle = output(out -> C.pk_queue_create(device, out), C.pk_queue)
            return finalizer(release, new(handle, device, Collector(device, info)))
        catch
            C.pk_device_release(device)
            rethrow()
        end
    end
end

release(queue::Queue) = (C.pk_queue_release(queue); C.pk_device_release(queue.device))

const DEFAULT_QUEUE = Base.Lockable(Ref{Queue}())

"The `Queue()` that arrays and kernels use unless they are given another."
default_queue() = lock(held -> isassigned(held) ? held[] : (held[] = Queue()), DEFAULT_QUEUE)

"The fields of a C struct that describes something, with its text as strings."
function described(info::T) where {T}
    names = filter(!in((:struct_size, :reserved)), fieldnames(T))
    plain(field) = field isa Ptr{Cchar} ? (field == C_NULL ? nothing : unsafe_string(field)) :
        field isa Tuple ? Int.(field) : Int(field)
    return NamedTuple{names}(map(name -> plain(getfield(info, name)), names))
end

"The `backend`, `name`, `memory_size`, limits and so on of a queue's device, as in `pk_device_info`."
device_info(queue::Queue = default_queue()) =
    described(GC.@preserve queue output(out -> C.pk_device_get_info(queue.device, out), C.pk_device_info))

"Each backend's `name` and `device_count`, and its `problem` and `remedy` where it can't run."
backends() = [
    described(output(out -> C.pk_backend_get_info(index - 1, out), C.pk_backend_info))
    for index in 1:output(C.pk_backend_get_count, UInt32)
]

function Base.show(io::IO, queue::Queue)
    info = device_info(queue)
    return print(io, "Queue(\"", info.backend, ':', info.index, "\")")
end

"""
    flush(queue::Queue)

Starts the array work that is deferred, and does not wait for it. Call it before host work that the device should
overlap.
"""
function Base.flush(queue::Queue)
    release_temporaries(queue.collector)
    return check_with_memory(() -> C.pk_queue_flush(queue))
end

"The signals of waits that were interrupted. The library will still fire them, so they must never be freed."
const ABANDONED_SIGNALS = Base.Lockable(Base.AsyncCondition[])

"Lets other tasks have the thread until the work so far is done."
function await(queue::Queue)
    signal = Base.AsyncCondition()
    try
        check_with_memory(() -> C.pk_queue_notify(queue, cglobal(:uv_async_send), signal.handle))
        wait(signal)
    catch
        lock(signals -> push!(signals, signal), ABANDONED_SIGNALS)
        rethrow()
    end
    return close(signal)
end

"""
Comes before a call that would wait, so that other tasks and Ctrl-C are served. Unlike `synchronize`, it leaves the
faults to whoever reads their results.
"""
function await_quietly(queue::Queue)
    release_temporaries(queue.collector)
    event = output(out -> C.pk_event_record(queue, out), C.pk_event)
    try
        start = time_ns()
        while output(out -> C.pk_event_wait_quietly(event, 0, out), UInt32) == 0
            # Short work is over before a task could be woken.
            time_ns() - start > 1_000_000 && return await(queue)
        end
    finally
        C.pk_event_release(event)
    end
    return
end

"Lets a program that ends without a wait get its kernels' output and faults. One that has failed should end soon."
finish_work(exit_code::Integer) = C.pk_prepare_exit(exit_code == 0 ? typemax(UInt64) : 1_000_000_000)

"""
    synchronize([queue_or_array])

Waits for the queue's work, prints its kernels' output, and throws their first fault. Other tasks and the garbage
collector run meanwhile, and Ctrl-C ends the wait.
"""
function synchronize(queue::Queue = default_queue())
    release_temporaries(queue.collector)
    # Short work is over before a task could be woken.
    status = with_memory(() -> C.pk_queue_wait_for(queue, 1_000_000))
    # Only a queue without work reports its faults, and other tasks may keep adding some.
    for _ in 1:16
        status != C.PK_OK && C.pk_status_code(status) == C.PK_ERROR_TIMEOUT || return check(status)
        await(queue)
        status = with_memory(() -> C.pk_queue_wait_for(queue, 0))
    end
    return check(C.pk_status_code(status) == C.PK_ERROR_TIMEOUT ? with_memory(() -> C.pk_queue_wait(queue)) : status)
end
