using Polykern

const MEASURE = ARGS[1]

function batch(job::Base.RefValue, count::Int32)
    kernel, x, y = job[]
    for _ in 1:count
        launch(kernel, 2f0, x, y, 32; grid = 1, block = 32)
    end
end

const JOB = Ref((
    Kernel(unsafe_string(@ccall MEASURE.measured_source()::Cstring), "saxpy"),
    Polykern.zeros(Float32, 32), Polykern.zeros(Float32, 32),
))
const BATCH = @cfunction(batch, Cvoid, (Ref{typeof(JOB)}, Int32))
const QUEUE = Polykern.default_queue()

@ccall MEASURE.measure("Julia"::Cstring, QUEUE::Polykern.C.pk_queue, BATCH::Ptr{Cvoid}, JOB::Any)::Cvoid
