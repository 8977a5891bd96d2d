using LinearAlgebra, Polykern, Random, Test

on_device(x::AbstractArray) = DeviceArray(x)
on_device(x) = x

"Whether a result from the device has the type and the size of Base's, and values that `same` accepts."
matches(got::DeviceArray, wanted::AbstractArray, same) =
    eltype(got) === eltype(wanted) && size(got) == size(wanted) && all(map(same, Array(got), wanted))
matches(got::Tuple, wanted::Tuple, same) = all(map((a, b) -> matches(a, b, same), got, wanted))
matches(got, wanted, same) = !(wanted isa AbstractArray) && typeof(got) === typeof(wanted) && same(got, wanted)

"Runs `f` on copies of `inputs` on the host and on the device. The two must agree, and leave the same behind."
function agrees(@nospecialize(f), @nospecialize(inputs...); same = isequal)
    hosts, devices = map(deepcopy, inputs), map(on_device, inputs)
    wanted, got = f(hosts...), f(devices...)
    matches(got, wanted, same) && matches(devices, hosts, same) && return true
    println(stderr, "wanted ", typeof(wanted), ' ', wanted, "\n   got ", typeof(got), ' ', got)
    return false
end

near(a, b) = isequal(a, b) || isapprox(a, b; rtol = 16 * eps(real(typeof(b))), atol = 16 * eps(real(typeof(b))))

const RNG = Xoshiro(8)
const ODD_FLOATS = Float32[0.0, NaN, -0.0, 1.5, -Inf, -0.0, Inf, -NaN, -2.25, 0.0, 1.5, 7]

small_integers(T, dims...) = T.(rand(RNG, -9:9, dims...))

edges(T::Type{<:Integer}) = unique(T[typemin(T), typemin(T) + true, typemax(T), ([0, 1, 2, 7, -1, -7] .% T)...])
edges(T::Type{<:AbstractFloat}) = T[ODD_FLOATS..., -1, 2f0^24, 2f0^31, 2f0^63, -2f0^63, 2f0^64]
