@testset "factorisations" begin
    roughly(a, b) = isapprox(a, b; rtol = 1e-10, atol = 1e-10)
    a, tall, b = randn(RNG, 5, 5) + 3I, randn(RNG, 5, 3), randn(RNG, 5, 2)
    positive = a * a' + I

    @test agrees((a, b) -> (a \ b, a \ b[:, 1], b' / a, inv(a), a^3, a^-2, tr(a)), a, b; same = roughly)
    @test agrees(a -> (det(a), logabsdet(a), opnorm(a), opnorm(a, 1), cond(a), rank(a)), a; same = roughly)
    @test agrees((a, b) -> (a \ b, qr(a) \ b, qr(a).R, pinv(a), svdvals(a)), tall, b; same = roughly)
    @test agrees((a, b) -> (lu(a) \ b, lu(a).L, lu(a).U), reverse(a; dims = 1), b; same = roughly)
    @test lu(DeviceArray(tall)).p == lu(tall).p
    @test agrees((a, b) -> (UpperTriangular(a) \ b, ldiv!(UnitLowerTriangular(a), b)), a, b; same = roughly)
    @test agrees(positive, b; same = roughly) do a, b
        lower = cholesky(Symmetric(a, :L))
        (cholesky(a) \ b, lower \ b, logdet(lower), eigvals(a), eigvals(Symmetric(a + 0a)))
    end
    @test Array(parent(cholesky(DeviceArray(positive)).U)) ≈ cholesky(positive).U

    for x in (positive, a)
        values, vectors = map(Array, (eigen(DeviceArray(x))...,))
        @test values ≈ eigvals(x) && eltype(values) === eltype(eigvals(x))
        @test x * vectors ≈ vectors * Diagonal(values)
    end
    f = svd(DeviceArray(tall))
    @test Array(f.U) * Diagonal(Array(f.S)) * Array(f.Vt) ≈ tall

    @test_throws SingularException(2) inv(DeviceArray([1.0 2; 2 4]))
    @test_throws SingularException(1) UpperTriangular(DeviceArray([0.0 2; 2 4])) \ DeviceArray([1.0, 2])
    @test_throws PosDefException(2) cholesky(DeviceArray([1.0 2; 2 1]))
    @test_throws DimensionMismatch DeviceArray(tall') \ DeviceArray(b)
end
