struct Particle
    position::Float32
    charge::Int16
    mass::Float64
end

@testset "to the device and back" begin
    for T in (Bool, Int8, UInt16, Int64, UInt64, Float16, Float64, ComplexF32)
        host = rand(RNG, T, 3, 2, 4)
        @test Array(DeviceArray(host)) == host
    end
    particles = [Particle(i, -i, 2i) for i in 1:5]
    @test Array(DeviceArray(particles)[end:-2:1]) == particles[end:-2:1]
    @test Array(Polykern.fill(particles[2], 2, 2)) == fill(particles[2], 2, 2)
    @test matches(DeviceArray{Float32}(1:3), Float32[1, 2, 3], isequal)
    @test matches(DeviceArray([1 2; 3 4]'), [1 3; 2 4], isequal)
    @test matches(Polykern.zeros(Int32, 2, 0), zeros(Int32, 2, 0), isequal)
    @test matches(Polykern.ones((2, 3)), ones(2, 3), isequal)
    @test Array(DeviceArray(fill(7)))[] == 7
    @test collect(DeviceArray([1, 2])) == [1, 2] == DeviceArray([1, 2]) == DeviceArray([1.0, 2.0])
    @test agrees(x -> (fill!(deepcopy(x), 0); fill!(copy(x), 0); x), [1, 2, 3])
    @test agrees((x, y) -> copyto!(x, 2, y, 3, 3), [1 2 3; 4 5 6], [7, 8, 9, 10, 11])
    @test agrees(vcat, [1, 2], [3, 4, 5])
    @test agrees(hcat, [1 2; 3 4], [5, 6])
    @test copyto!(zeros(3), DeviceArray([1, 2])) == [1, 2, 0]
    @test_throws BoundsError copyto!(DeviceArray([1]), [1, 2])
    @test_throws InexactError fill!(DeviceArray([1]), 1.5)
    @test_throws "can't hold elements of String" DeviceArray(["text"])
    @test_throws ArgumentError DeviceArray{Int}(undef, -1)
end

@testset "single elements are read only on request" begin
    x = DeviceArray([1 2; 3 4])
    @test_throws "one element at a time" x[1]
    @test_throws "one element at a time" x[1, 2] = 0
    @test_throws "one element at a time" foreach(identity, x)
    @test allowscalar(() -> (x[3] = 9; (x[1, 2], x[CartesianIndex(2, 1)]))) == (9, 3)
    @test_throws BoundsError allowscalar(() -> x[0])
    @test repr(x) == "[1 9; 3 4]"
    @test repr("text/plain", x; context = :module => Main) == "2×2 DeviceMatrix{Int64}:\n 1  9\n 3  4"
end

@testset "views and indices" begin
    cube = reshape(collect(1:60), 3, 4, 5)
    @test agrees(x -> x[2:3, end:-2:1, 4], cube)
    @test agrees(x -> x[5:7:50], cube)
    @test agrees(x -> x[3:2, :, 1, 1], cube)
    @test agrees(x -> x[[3, 1], 2, [5 1; 2 2]], cube)
    @test agrees(x -> x[:, [true, false, false, true], 1], cube)
    @test agrees(x -> x[x .> 40], cube)
    @test agrees(x -> x[findall(>(40), x)], cube)
    @test agrees((x, i) -> x[i], cube, Int32[60, 1, 7])
    @test agrees(x -> permutedims(x, (2, 3, 1)), cube)
    @test agrees(x -> reverse(x; dims = 2), cube)
    @test agrees(reverse!, [1, 2, 3])
    @test agrees(x -> (fill!(view(reshape(x, 12, :), 2:5, 3), 0); x), cube)
    @test agrees(x -> (view(x, 1:2, :, 2)[3:6] = [-1, -2, -3, -4]; x), cube)
    @test agrees(x -> (x[2, [4, 1], :] = reshape(101:110, 2, 5); x), cube)
    @test agrees(x -> (x[x .> 40] .*= 2; x[2:3] .= 0; x), cube)
    @test agrees(x -> (x[2:end] = view(x, 1:4); x), [1, 2, 3, 4, 5])
    x = DeviceArray(cube)
    for index in (0:2, 60:61, DeviceArray([0]), DeviceArray([-1]), [61], DeviceArray([true]), [CartesianIndex(4, 1, 1)])
        @test_throws BoundsError x[index]
    end
    @test_throws DimensionMismatch reshape(x, 7, 7)
    @test_throws DimensionMismatch x[1:2] = [1, 2, 3]
    @test_throws "`copy` it first" vec(view(x, 1:2, :, :))
end

@testset "matrix products" begin
    a, b, v = small_integers(Float32, 5, 3), small_integers(Float32, 3, 4), small_integers(Float32, 3)
    @test agrees(*, a, b)
    @test agrees(*, a, v)
    @test agrees(a -> a' * a, a)
    @test agrees(v -> (v' * v, v * v'), v)
    @test agrees((c, a, b) -> mul!(c, a, b, 2, 3), ones(Float32, 5, 4), a, b)
    @test agrees((c, a, b) -> mul!(c, a, b, 0.5, false), fill(NaN32, 5, 4), a, b)
    @test agrees((c, a, b) -> mul!(c, a, b, im, 2), ones(ComplexF32, 5, 4), a, b)
    @test agrees(a -> a * a, [true true; false true])
    @test agrees(*, ones(Float32, 2, 0), ones(Float32, 0, 3))
    @test agrees(dot, ComplexF32[1 + 2im, 3 - im], ComplexF32[2 - im, 5im])
    @test agrees(norm, Float32[3f30, 4f30]; same = near)
    @test_throws DimensionMismatch DeviceArray(a) * DeviceArray(a)
end

@testset "random numbers" begin
    Random.seed!(8)
    draw(seed) = Array(rand!(Xoshiro(seed), DeviceArray{Float32}(undef, 10_000)))
    @test draw(1) == draw(1) != draw(2)
    @test all(0 .<= draw(1) .< 1) && abs(sum(draw(1)) - 5000) < 150
    @test Set(Array(rand!(DeviceArray{Bool}(undef, 100)))) == Set([false, true])
    @test abs(sum(abs2, Array(randn!(DeviceArray{Float32}(undef, 10_000)))) - 10_000) < 700
end

@testset "the last write to an element stays" begin
    places = rand(RNG, 1:50, 200, 100)
    @test agrees((x, at, values) -> (x[at] = values; x), zeros(Int, 50), places, collect(reshape(1:20_000, 200, 100)))
    @test agrees(x -> (x[:, [2, 2, 1, 2]] = [1 2 3 4; 5 6 7 8]; x), zeros(Int, 2, 3))
    @test Array(Polykern.set_distinct!(Polykern.zeros(Int, 3), [7, 8], [3, 1])) == [8, 0, 7]
end
