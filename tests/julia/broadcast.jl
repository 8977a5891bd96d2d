"Every pair of one element of `left` and one of `right`, so that one kernel meets all the edges."
agrees_on_pairs(f, left, right; options...) = agrees((a, b) -> f.(a, b), left, permutedims(right); options...)

"Several truths as the bits of one number."
bits(truths...) = sum(map(*, truths, ntuple(place -> 1 << place, length(truths))))

comparisons(a, b) = bits(a < b, a <= b, a == b, a > b, a != b, isless(a, b), isequal(a, b))

@testset "broadcasts" begin
    matrix, column = small_integers(Float32, 3, 4), small_integers(Int32, 3)
    @test agrees((x, y) -> 2 .* x .+ y .^ 2 ./ 4 .- (1:4)', matrix, column)
    @test agrees((x, y) -> (x .= ifelse.(x .> y, clamp.(x, -2, 3), -x)), matrix, column)
    @test agrees(x -> (x .= view(x, 3:-1:1, :) .+ 1), matrix)
    @test agrees(x -> (x .= 3; x .*= (1, 2, 3); -x + 2x), matrix)
    @test agrees(x -> map(e -> round(Int8, e / 2) % UInt8, x), matrix)
    @test agrees(x -> Float16.(x) .* Float16(0.1) .+ 1 .== 1, Float32[0.001, 0.01])
    @test agrees(x -> sqrt.(abs.(x)) .+ exp.(sin.(x)) .* atan.(x, 2f0) .+ x .^ -2, matrix; same = near)
    @test agrees(z -> conj.(z) .* exp.(z) ./ 2 .+ abs.(z) .+ z .^ 5, ComplexF32[1 + 2im, -0.5im]; same = near)
    @test agrees((z, w) -> (z' .= transpose(w) .* im; z), ComplexF32[1, 2], ComplexF32[3, 4im])
    @test agrees(x -> map(e -> sizeof(e) + typemax(eltype(e)), x), column)
    @test agrees(x -> x .+ 1, zeros(Float32, 0, 2))
    @test (zeros(3) .= DeviceArray(column) .+ 1) == column .+ 1
end

@testset "functions mean what they do in Base" begin
    for (A, B) in ((Int64, Float32), (Float32, Float32), (UInt64, Int8), (Float64, UInt64))
        @test agrees_on_pairs(comparisons, edges(A), edges(B))
    end
    for f in (min, max, copysign, mod)
        @test agrees_on_pairs(f, edges(Float32), edges(Float32))
    end
    @test agrees_on_pairs(*, [false, true], edges(Float32))
    @test agrees_on_pairs((a, b) -> a * b + a - abs(b) ⊻ ~a + sign(a), edges(Int16), edges(Int16))
    @test agrees_on_pairs((a, b) -> a + b, edges(Int64), edges(UInt64))
    shifts(a, n) = (a << n) + 3(a >> n) + 5(a >>> n)
    @test agrees_on_pairs(shifts, edges(Int32), [typemin(Int), -33, -1, 0, 3, 32, 99])
    @test agrees_on_pairs((a, b) -> a ÷ b + 3rem(a, b) + 5mod(a, b) + 7fld(a, b), edges(Int32), Int32[-7, -2, 1, 3])
    @test agrees_on_pairs(^, edges(Int32), [0, 1, 5, 40])
    @test agrees_on_pairs(^, Float32[-1, -2, 0.5, -0.0], [-3, 0, 2, 2^24 + 1]; same = near)
end

@testset "what Base would throw is a fault, and what can't be traced is refused" begin
    x = DeviceArray([4, 0, -300])
    @test_throws "DivideError" Array(8 .÷ x)
    @test_throws "InexactError" Array(Int8.(x))
    @test_throws "InexactError" Array(x .= x ./ 3)
    @test_throws "DomainError" Array(2 .^ DeviceArray([-1]))
    @test_throws "can't branch" (e -> e > 0 ? e : 0).(x)
    @test_throws "does not run on a device's elements" factorial.(x)
    @test_throws "does not run on a device's elements" x .∈ Ref(Set([4]))
    @test_throws "can't compute with String" string.(x)
    @test_throws "can't compute with String" map(e -> length("$e"), x)
    @test_throws "read-only" DeviceArray(ComplexF32[1 2; 3 4])' .= 0
    @test_throws "the same random number" x .+ rand.()
    @test_throws "copy that with `DeviceArray`" x .+ [1, 2, 3]
    @test_throws DimensionMismatch x .+ DeviceArray([1, 2])
    @test_throws DimensionMismatch x .= DeviceArray([1, 2])
end

@testset "an element stays within the call that got it" begin
    A, B = DeviceArray([1, 2, 3]), DeviceArray([10, 20])
    outside = "outside the call that got it"
    for inner in (
            x -> sum(y -> y * x, B), x -> count(y -> y > x, B), x -> maximum(y -> x, B), x -> sum(B .+ x),
            x -> sum(y -> ifelse(y > 10, x, y), B), x -> sum(y -> y ÷ x, B), x -> length(filter(==(x), B)),
        )
        @test_throws outside map(inner, A)
    end
    kept = Ref{Any}(0)
    @test_throws outside map(x -> kept[] += x, A)
    map(x -> kept[] = x, A)
    @test_throws outside B .+ kept[]
    @test_throws outside sum(_ -> kept[], B)
    kept[] = 0
    @test_throws "changes from call to call" map(x -> x * (kept[] += 1), A)
    @test_throws "changes from call to call" sum(x -> x * rand(RNG), A)
    @test agrees((a, b) -> map(x -> x * sum(y -> 2y, b), a), [1, 2, 3], [10, 20])
    @test Array(map(x -> sum(y -> y * x, (10, 20)), A)) == vec(Array(sum(A .* B'; dims = 2))) == [30, 60, 90]
end
