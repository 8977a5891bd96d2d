function LinearAlgebra.mul!(target::DeviceVecOrMat, a::DeviceMatrix, b::DeviceVecOrMat, alpha::Number, beta::Number)
    size(a, 2) == size(b, 1) && size(target) == (size(a, 1), size(b)[2:end]...) ||
        throw(DimensionMismatch("the product of the sizes $(size(a)) and $(size(b)) can't be $(size(target))"))
    T = require_element(typeof(one(eltype(a)) * one(eltype(b)) + one(eltype(a)) * one(eltype(b))))
    left, right = convert(DeviceArray{T}, a), convert(DeviceArray{T}, b)
    if eltype(target) === T && can_scale(T, alpha) && can_scale(T, beta)
        return multiply_add!(target, left, right, alpha, beta)
    end
    product = multiply_add!(similar(target, T), left, right, true, false)
    return iszero(beta) ? (target .= product .* alpha) : (target .= product .* alpha .+ target .* beta)
end

"Whether the library can scale a product of `T` by `x`, with the result that Julia's arithmetic gives."
can_scale(T::Type, x::Number) = x isa Element && (T <: Complex || (T <: Float ? x isa Real : x isa Union{T, Bool}))

function multiply_add!(target, left, right, alpha, beta)
    GC.@preserve target check_with_memory() do
        addend = Base.unsafe_convert(C.pk_array, target)
        options = C.pk_product_options(; alpha = value(alpha), beta = value(beta), addend)
        # The library sees each matrix transposed, so it multiplies them the other way round.
        C.pk_array_multiply_add(target.queue, right, left, Ref(options), target, C_NULL)
    end
    return target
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
