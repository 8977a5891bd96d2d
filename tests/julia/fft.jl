"The transform by its definition."
function by_definition(x, dims)
    for dim in dims
        indices = 0:(size(x, dim) - 1)
        x = mapslices(line -> cispi.(-2 .* indices .* indices' ./ length(line)) * line, x; dims = dim)
    end
    return x
end

@testset "Fourier transforms" begin
    host = reshape(sin.(1:90), 5, 6, 3)
    x = DeviceArray(host)
    for dims in (2, (3, 1), 1:3)
        expected, length = by_definition(host, dims), size(host, first(dims))
        spectrum, half = Polykern.fft(x, dims), Polykern.rfft(x, dims)
        @test Array(spectrum) ≈ expected
        @test Array(half) ≈ selectdim(expected, first(dims), 1:(length ÷ 2 + 1))
        @test Array(Polykern.irfft(half, length, dims)) ≈ host
        @test Array(Polykern.bfft(spectrum, dims)) ≈ host .* prod(dim -> size(host, dim), dims)
        @test Polykern.ifft!(spectrum, dims) === spectrum
        @test Array(spectrum) ≈ host
    end
    @test Array(Polykern.brfft(Polykern.rfft(x), 5)) ≈ 90 .* host
    @test Array(Polykern.fftshift(x, 1)) == circshift(host, 2)
    @test Array(Polykern.ifftshift(x, 1)) == circshift(host, -2)
    @test Array(Polykern.fftfreq(4, 8)) == [0, 2, -4, -2]
    @test Array(Polykern.rfftfreq(4, 8)) == [0, 2, 4]
    @test_throws ArgumentError Polykern.fft(x, 4)
    @test_throws DimensionMismatch Polykern.irfft(Polykern.rfft(x), 7)
end
