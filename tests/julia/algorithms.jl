@testset "sum and its kin" begin
    cube = small_integers(Int8, 7, 5, 3)
    for dims in (:, 1, 3, (1, 3), 4, ())
        @test agrees(x -> sum(x; dims), cube)
    end
    for host in ([true, true], UInt8[200, 200], Float16[1, 2.5], [1.0 + 2im, 3 - im], Float32[], zeros(Int8, 0, 3))
        @test agrees(sum, host)
    end
    @test agrees(x -> sum(x; dims = 1), zeros(Int8, 0, 3))
    @test agrees(x -> reduce(+, x), Int8[100, 100])
    @test agrees(x -> sum(x; init = 0.5), cube)
    @test agrees(x -> sum(abs2, view(x, 2:2:6, :, 2)'; dims = 2) |> copy, cube)
    @test agrees(x -> sum(e -> e ÷ 2, x), cube)
    @test agrees(x -> prod(x; dims = 2), cube)
    @test agrees(x -> (count(>(2), x), any(iszero, x), all(<(9), x; dims = 2)), cube)
    @test agrees(x -> (extrema(x), findmax(x), argmin(x)), cube)
    for host in (ODD_FLOATS, Float32[0.0, -0.0], Float32[-0.0, 0.0])
        @test agrees(x -> (maximum(x), minimum(x), argmax(x), argmin(x)), host)
    end
    @test agrees(x -> maximum(x; dims = 1), reshape(ODD_FLOATS, 3, 4))
    @test agrees(x -> maximum(x; init = -1f0), Float32[])
    @test_throws ArgumentError maximum(DeviceArray(Float32[]))
    @test_throws ArgumentError sum(DeviceArray(cube); dims = 0)
    @test_throws "can't be reduced by `-`" reduce(-, DeviceArray(cube))
    @test_throws "must be a Bool" count(DeviceArray(cube))
end

@testset "cumsum" begin
    for host in (fill(true, 524_288), small_integers(Float32, 5000), Int8[], UInt8[255, 255])
        @test agrees(cumsum, host)
    end
    cube = small_integers(Int8, 7, 5, 3)
    for dims in (1, 2, 4)
        @test agrees(x -> cumsum(x; dims), cube)
    end
    @test agrees(x -> cumprod(x; dims = 1), cube)
    @test agrees(x -> accumulate(max, x; init = -0f0), ODD_FLOATS[[3, 1, 3, 4, 2, 7]])
    @test agrees(cumsum!, zeros(3), [1, 2, 3])
    @test_throws UndefKeywordError cumsum(DeviceArray(cube))
end

@testset "sort" begin
    for host in (ODD_FLOATS, rand(RNG, ODD_FLOATS, 5000), Float32[]), rev in (false, true)
        @test agrees(x -> (sort(x; rev), sortperm(x; rev)), host)
    end
    cube = small_integers(Int16, 7, 5, 3)
    for dims in 1:3
        @test agrees(x -> (sort(x; dims), sortperm(x; dims, rev = true)), cube)
    end
    @test agrees(x -> sort!(x; dims = 2, by = abs), cube)
    @test agrees(x -> (sort!(view(x, 2, :, 1); rev = true); x), cube)
    @test_throws UndefKeywordError sort(DeviceArray(cube))
    @test_throws ArgumentError sort(DeviceArray(cube); dims = 4)
    @test_throws "can't order" sort(DeviceArray([1f0im]))
    @test_throws "sorted by `isless`" sort(DeviceArray([1]); lt = >)
end

@testset "findall" begin
    for dims in ((5000,), (7, 5), (3, 4, 5), (0,), (2, 0))
        @test agrees(findall, rand(RNG, Bool, dims))
    end
    matrix = reshape(ODD_FLOATS, 3, 4)
    @test agrees(x -> findall(isnan, x), matrix)
    @test agrees(x -> findall(e -> 2e > 1, x'), matrix)
    @test agrees(x -> (findall(<(-Inf), x), findall(in([7, 1.5]), x)), matrix)
    @test agrees(x -> (findfirst(isinf, x), findfirst(==(3), x), filter(>(0), x)), matrix)
    @test_throws "must be a Bool" findall(DeviceArray(matrix))
end
