const KERNELS = KernelModule(
    raw"""
    #include <polykern/kernel.h>
    struct Particle { float position; short charge; double mass; };
    __device__ int calls[2];

    __global__ void place(int* out, int rows) {
      out[threadIdx.x + rows * blockIdx.y] = BASE + 10 * threadIdx.x + blockIdx.y;
    }
    __global__ void weigh(pk::slice<Particle> all, Particle extra, const float* unused, bool twice) {
      all[threadIdx.x].mass += extra.mass * (twice ? 2 : 1) + extra.charge + (unused != nullptr);
    }
    __global__ void count() { atomicAdd(&calls[1], 1); }
    """;
    defines = ["BASE=100"],
)

@testset "launches" begin
    place, weigh = Kernel(KERNELS, "place"), Kernel(KERNELS, "weigh")
    out = Polykern.zeros(Int32, 3, 4)
    launch(place, view(out, :, 2:3), 3; grid = (1, 2), block = 3)
    @test Array(out) == [0 100 101 0; 0 110 111 0; 0 120 121 0]

    particles = DeviceArray([Particle(1, 2, 3), Particle(4, 5, 6)])
    launch(weigh, particles, Particle(0, 1, 10), nothing, true; grid = 1, block = 2)
    @test Array(particles) == [Particle(1, 2, 24), Particle(4, 5, 27)]

    launch(weigh, particles, Particle(0, 0, 0), nothing, true; grid = 1, block = 3)
    fault = try synchronize() catch failure failure end
    @test fault.code == Polykern.C.PK_ERROR_KERNEL_FAULT && occursin("index 2 is outside a slice of 2", fault.message)

    fill!(Polykern.variable(KERNELS, "calls"), 5)
    launch(Kernel(KERNELS, "count"); grid = 3, block = 2)
    @test Array(Polykern.variable(KERNELS, "calls")) == [5, 11]

    refusal(arguments...) = launch(place, arguments...; grid = 1, block = 1)
    @test_throws "got an array of int64" refusal(DeviceArray([1]), 1)
    @test_throws "not contiguous" refusal(view(out, 1, :), 1)
    @test_throws "`rows`" refusal(out, 1.5)
    @test_throws "`rows`" refusal(out, 2^31)
    @test_throws "1 argument for 2 parameters" refusal(out)
    @test_throws "in the host's memory" refusal(Int32[1], 1)
    @test_throws "pass a DeviceArray" refusal((1f0, 2f0), 1)
    pairs = DeviceArray([(1f0, 2f0), (3f0, 4f0)])
    @test_throws "has elements of 8 bytes" launch(weigh, pairs, Particle(0, 0, 0), nothing, true; grid = 1, block = 1)
    @test repr(place) == "Kernel `place` on Queue(\"cpu:0\")" && occursin("weigh", repr(KERNELS))
    @test Polykern.suggest_size(place).block > 0
end

@testset "modules" begin
    mktempdir() do parent
        folder = mkdir(joinpath(parent, "a café"))
        write(joinpath(folder, "step.h"), "constexpr int step = 5;")
        file = joinpath(parent, "add é.cu")
        write(file, "\ufeff#include <step.h>\r\ntemplate <int n> __global__ void add(long* x) { *x += n * step; }\r\n")
        bundle = joinpath(parent, "add.bundle")
        command = joinpath(dirname(Polykern.C.libpolykern), "../bin/polykern")
        run(`$command compile $file -I$folder --kernel "add<2>" --target cpu -o $bundle`)
        x = DeviceArray([1])
        for kernels in (
                KernelModule(; file, include_dirs = folder, instantiations = ["add<2>"]),
                KernelModule(; bundle), KernelModule(; bundle = read(bundle)),
            )
            launch(Kernel(kernels, "add<2>"), x; grid = 1, block = 1)
        end
        launch(Kernel(read(file, String), "add<2>"; include_dirs = [folder]), x; grid = 1, block = 1)
        @test Array(x) == [41]
    end
    @test_throws r"kernel\.cu:1:.*undeclared" KernelModule("__global__ void f() { oops(); }")
    @test_throws PolykernError Kernel(KERNELS, "absent")
    @test_throws "NUL" KernelModule("a\0b")
    @test_throws "NUL" KernelModule(""; defines = ["a\0b"])
    @test_throws "no_such_backend" Queue("no_such_backend")
end

function used_size()
    info = Ref(Polykern.C.pk_pool_info())
    Polykern.C.pk_device_get_pool_info(Polykern.default_queue().device, info)
    return info[].used_size
end

@testset "memory" begin
    GC.gc()
    before, size = used_size(), Polykern.device_info().memory_size ÷ 100
    # Untouched memory costs nothing, and without the package's nudges these would never be collected.
    highest = maximum(_ -> (DeviceArray{UInt8}(undef, size); used_size()), 1:60)
    @test highest < before + 30 * size
    GC.gc()
    @test used_size() <= before + size

    x = DeviceArray([1, 2, 3])
    tail = view(x, 2:3)
    finalize(x)
    @test Array(tail) == [2, 3]
    @test_throws "was released" Array(x)
    @test_throws PolykernError DeviceArray{UInt8}(undef, 2^55)
end

@testset "a wait leaves the thread to other tasks and to the collector" begin
    # The kernel runs until a task on the waiting thread tells it to stop.
    hold = Kernel("__global__ void hold(unsigned long flag) { while (*(volatile int*)flag == 0) {} }", "hold")
    flag, queue = Int32[0], Queue()
    for wait_for in (synchronize, Array, sum)
        x = DeviceArray(Int8[1]; queue)
        flag[] = 0
        GC.@preserve flag begin
            launch(hold, UInt(pointer(flag)); grid = 1, block = 1, queue)
            other = @async (sleep(0.02); GC.gc(false); flag[] = 1)
            wait_for(x)
        end
        @test istaskdone(other)
    end

    # What Ctrl-C does. The queue's signal then fires with nobody waiting for it.
    flag[] = 0
    GC.@preserve flag begin
        launch(hold, UInt(pointer(flag)); grid = 1, block = 1, queue)
        waiter = @async synchronize(queue)
        yield()
        schedule(waiter, InterruptException(); error = true)
        @test_throws "InterruptException" wait(waiter)
        GC.gc()
        flag[] = 1
        synchronize(queue)
    end

    # A wait inside the library holds its thread, and still lets another one collect.
    flag[] = 0
    GC.@preserve flag begin
        launch(hold, UInt(pointer(flag)); grid = 1, block = 1, queue)
        blocked = Threads.@spawn Polykern.C.pk_queue_wait(queue)
        sleep(0.1)
        GC.gc(false)
        flag[] = 1
        @test fetch(blocked) == Polykern.C.PK_OK
    end
end

@testset "tasks on several threads" begin
    function work(seed)
        queue = isodd(seed) ? Queue() : Polykern.default_queue()
        return all(1:20) do round
            total = DeviceArray(fill(seed, 100); queue) .+ round
            yield()
            round % 10 == 0 && GC.gc(false)
            message = try Kernel(KERNELS, "absent_$seed") catch failure failure.message end
            sum(total) == 100 * (seed + round) && occursin("absent_$seed", message)
        end
    end
    @test all(fetch, [Threads.@spawn work(seed) for seed in 1:6])
end
