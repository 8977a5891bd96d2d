function LinearAlgebra.mul!(target::DeviceVecOrMat, a::DeviceMatrix, b::DeviceVecOrMat, alpha::Number, beta::Number)
    size(a, 2) == size(b, 1) && size(target) == (size(a, 1), size(b)[2:end]...) ||
        throw(DimensionMismatch("the product of the sizes $(size(a)) and $(size(b)) can't be $(size(target))"))
    T = require_element(typeof(one(eltype(a)) * one(eltype(b)) + one(eltype(a)) * one(eltype(b))))
    left, right = convert(DeviceArray{T}, a), convert(DeviceArray{T}, b)
    product = isone(alpha) && iszero(beta) && eltype(target) === T ? target : similar(target, T)
    # The library sees each matrix transposed, so it multiplies them the other way round.
    check_with_memory(() -> C.pk_array_matmul(target.queue, right, left, product, C_NULL))
    product === target && return target
    return iszero(beta) ? (target .= product .* alpha) : (target .= product .* alpha .+ target .* beta)
end

function LinearAlgebra.dot(x::DeviceArray, y::DeviceArray)
    length(x) == length(y) || throw(DimensionMismatch("the arrays have $(length(x)) and $(length(y)) elements"))
    return mapreduce((a, b) -> conj(a) * b, +, flat(x), flat(y); init = zero(eltype(x)) * zero(eltype(y)) + false)
end

function LinearAlgebra.norm(x::DeviceArray{<:Element})
    largest = maximum(float ∘ abs, x; init = float(abs(zero(eltype(x)))))
    # Scaling keeps the squares from overflowing.
    return iszero(largest) || !isfinite(largest) ? largest : largest * sqrt(sum(element -> abs2(element / largest), x))
end
