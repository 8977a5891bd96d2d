# LinearAlgebra's factorisations and solvers. The library sees a matrix transposed, so each goes to it as a transposed
# view, and each result is copied back into column-major order.

using LinearAlgebra: BlasFloat, Cholesky, Eigen, Factorization, Hermitian, SVD, Symmetric, checksquare
using LinearAlgebra: LowerTriangular, UnitLowerTriangular, UnitUpperTriangular, UpperTriangular

const Numbers = DeviceMatrix{<:Element}
const Sides = DeviceVecOrMat{<:Element}
const SelfAdjoint = Union{Symmetric{<:Real, <:Numbers}, Hermitian{<:Element, <:Numbers}}
const DeviceCholesky = Cholesky{<:BlasFloat, <:DeviceMatrix}

field_of(arrays...) = promote_type(Float32, map(float ∘ eltype, arrays)...)

operand(x::DeviceVector, T = field_of(x)) = convert(DeviceArray{T}, x)
operand(x::DeviceMatrix, T = field_of(x)) = transpose(convert(DeviceArray{T}, x))

"The results of `call`, which gets an output for each of `kinds`: a type of array, or `nothing` for a null output."
function results(call::F, queue::Queue, kinds...) where {F}
    handles = map(kind -> kind === nothing ? C_NULL : Ref(C.pk_array(0)), kinds)
    check_with_memory(() -> call(handles...))
    arrays = map((kind, handle) -> kind === nothing ? nothing : kind(handle[], queue), kinds, handles)
    return map(filter(!isnothing, arrays)) do x
        note_allocation(queue.collector, 2 * length(x) * sizeof(eltype(x)))
        x isa DeviceMatrix ? permutedims(x, (2, 1)) : x
    end
end

const Info = DeviceArray{Int32, 0}
fetched(x::DeviceArray{<:Any, 0}) = Array(x)[]

function check_sides(a, b)
    size(a, 1) == size(b, 1) || throw(DimensionMismatch("the matrix has $(size(a, 1)) rows, but the right side $(size(b, 1))"))
    return DeviceArray{field_of(a, b), ndims(b)}
end

function unless_singular(x, info)
    column = fetched(info)
    return iszero(column) ? x : throw(LinearAlgebra.SingularException(column))
end

function Base.:\(a::Numbers, b::Sides)
    X, T = check_sides(a, b), field_of(a, b)
    if size(a, 1) == size(a, 2)
        solve(out...) = C.pk_linalg_solve(a.queue, operand(a, T), operand(b, T), out...)
        return unless_singular(results(solve, a.queue, X, Info)...)
    end
    fit(out...) = C.pk_linalg_least_squares(a.queue, operand(a, T), operand(b, T), C_NULL, out...)
    return only(results(fit, a.queue, X, nothing, nothing, nothing))
end

Base.:/(b::Numbers, a::Numbers) = permutedims(transpose(a) \ transpose(b), (2, 1))

function Base.inv(a::Numbers)
    checksquare(a)
    invert(out...) = C.pk_linalg_inverse(a.queue, operand(a), out...)
    return unless_singular(results(invert, a.queue, DeviceMatrix{field_of(a)}, Info)...)
end

function Base.:^(a::Numbers, exponent::Integer)
    checksquare(a)
    exponent < 0 && return inv(a)^-exponent
    return allocate(out -> C.pk_linalg_matrix_power(a.queue, a, exponent, out), typeof(a), a.queue)
end

diagonal_of(a::DeviceMatrix) = flat(a)[LinearAlgebra.diagind(size(a)...)]
LinearAlgebra.tr(a::Numbers) = (checksquare(a); sum(diagonal_of(a)))

function triangle_of(a::DeviceMatrix, is_upper::Bool, diagonal::Integer = 0)
    return allocate(out -> C.pk_array_triangle(a.queue, a, !is_upper, -diagonal, out), typeof(a), a.queue)
end

function solve_triangular(a::DeviceMatrix, b::Sides, flags)
    X, T = check_sides(a, b), field_of(a, b)
    if iszero(flags & C.PK_LINALG_UNIT_DIAGONAL)
        column = findfirst(iszero, diagonal_of(a))
        column === nothing || throw(LinearAlgebra.SingularException(column))
    end
    flags |= C.PK_LINALG_UNCHECKED
    solve(out) = C.pk_linalg_solve_triangular(a.queue, operand(a, T), operand(b, T), flags, C_NULL, out)
    return only(results(solve, a.queue, X))
end

for (Kind, flags) in (
    LowerTriangular => 0,
    UpperTriangular => C.PK_LINALG_UPPER,
    UnitLowerTriangular => C.PK_LINALG_UNIT_DIAGONAL,
    UnitUpperTriangular => C.PK_LINALG_UPPER | C.PK_LINALG_UNIT_DIAGONAL,
)
    @eval Base.:\(a::$Kind{<:Element, <:Numbers}, b::Sides) = solve_triangular(parent(a), b, $flags)
    @eval LinearAlgebra.ldiv!(a::$Kind{<:Element, <:Numbers}, b::Sides) = b .= a \ b
end

function determinant(a::Numbers, kinds...)
    checksquare(a)
    return map(fetched, results((out...) -> C.pk_linalg_determinant(a.queue, operand(a), out...), a.queue, kinds...))
end

LinearAlgebra.det(a::Numbers) = only(determinant(a, DeviceArray{field_of(a), 0}, nothing, nothing))
LinearAlgebra.logabsdet(a::Numbers) =
    reverse(determinant(a, nothing, DeviceArray{field_of(a), 0}, DeviceArray{real(field_of(a)), 0}))

"What `lu` gives for a device's matrix: `F.L * F.U == A[F.p, :]`. It solves with `F \\ b`."
struct DeviceLU{T} <: Factorization{T}
    factors::DeviceMatrix{T}
    pivots::DeviceVector{Int32}
    info::Int
end

function LinearAlgebra.lu(a::Numbers; check::Bool = true)
    kinds = (DeviceMatrix{field_of(a)}, DeviceVector{Int32}, Info)
    factors, pivots, info = results((out...) -> C.pk_linalg_lu(a.queue, operand(a), out...), a.queue, kinds...)
    return DeviceLU(check ? unless_singular(factors, info) : factors, pivots, Int(fetched(info)))
end

function Base.getproperty(f::DeviceLU{T}, name::Symbol) where {T}
    name in (:L, :U, :p) || return getfield(f, name)
    rows, count = size(f, 1), length(f.pivots)
    name === :U && return triangle_of(view(f.factors, 1:count, :), true)
    if name === :L
        lower = triangle_of(view(f.factors, :, 1:count), false)
        view(flat(lower), LinearAlgebra.diagind(rows, count)) .= one(T)
        return lower
    end
    return LinearAlgebra.ipiv2perm(Array(f.pivots) .+ 1, rows)
end

Base.size(f::DeviceLU, dim::Integer...) = size(f.factors, dim...)
Base.iterate(f::DeviceLU, place = 1) = place > 3 ? nothing : (getproperty(f, (:L, :U, :p)[place]), place + 1)
LinearAlgebra.issuccess(f::DeviceLU) = iszero(f.info)

function Base.:\(f::DeviceLU, b::Sides)
    X, T, queue = check_sides(f.factors, b), field_of(f.factors, b), f.factors.queue
    checksquare(f.factors)
    iszero(f.info) || throw(LinearAlgebra.SingularException(f.info))
    solve(out) = C.pk_linalg_lu_solve(queue, operand(f.factors, T), f.pivots, operand(b, T), C.PK_LINALG_UNCHECKED, out)
    return only(results(solve, queue, X))
end

triangle_flag(a::SelfAdjoint) = a.uplo == 'U' ? C.PK_LINALG_UPPER : UInt32(0)

function LinearAlgebra.cholesky(a::SelfAdjoint; check::Bool = true)
    data = parent(a)
    factorize(out...) = C.pk_linalg_cholesky(data.queue, operand(data), triangle_flag(a), out...)
    factor, info = results(factorize, data.queue, DeviceMatrix{field_of(data)}, Info)
    failed = fetched(info)
    check && !iszero(failed) && throw(LinearAlgebra.PosDefException(failed))
    return Cholesky(factor, a.uplo, failed)
end

LinearAlgebra.ishermitian(a::Numbers) = size(a, 1) == size(a, 2) && a == a'
LinearAlgebra.issymmetric(a::Numbers) = size(a, 1) == size(a, 2) && a == transpose(a)

function LinearAlgebra.cholesky(a::Numbers; check::Bool = true)
    checksquare(a)
    LinearAlgebra.ishermitian(a) && return LinearAlgebra.cholesky(Hermitian(a); check)
    return check ? throw(LinearAlgebra.PosDefException(-1)) : Cholesky(convert(DeviceArray{field_of(a)}, a), 'U', -1)
end

function Base.:\(f::DeviceCholesky, b::Sides)
    side, adjoint = f.uplo == 'U' ? C.PK_LINALG_UPPER : UInt32(0), C.PK_LINALG_TRANSPOSE | C.PK_LINALG_CONJUGATE
    first, second = f.uplo == 'U' ? (side | adjoint, side) : (side, side | adjoint)
    return solve_triangular(f.factors, solve_triangular(f.factors, b, first), second)
end

LinearAlgebra.logdet(f::DeviceCholesky) = 2 * sum(log ∘ real, diagonal_of(f.factors))
LinearAlgebra.det(f::DeviceCholesky) = exp(LinearAlgebra.logdet(f))

"What `qr` gives for a device's matrix. `Q` is a plain matrix, with as many columns as `R` has rows."
struct DeviceQR{T} <: Factorization{T}
    Q::DeviceMatrix{T}
    R::DeviceMatrix{T}
end

function LinearAlgebra.qr(a::Numbers)
    M = DeviceMatrix{field_of(a)}
    return DeviceQR(results((out...) -> C.pk_linalg_qr(a.queue, operand(a), 0, out...), a.queue, M, M)...)
end

Base.size(f::DeviceQR) = (size(f.Q, 1), size(f.R, 2))
Base.size(f::DeviceQR, dim::Integer) = dim > 2 ? 1 : size(f)[dim]
Base.iterate(f::DeviceQR, place = 1) = iterate((f.Q, f.R), place)
Base.:\(f::DeviceQR, b::Sides) = (size(f.R, 1) == size(f.R, 2) ? UpperTriangular(f.R) : f.R) \ (f.Q' * b)

for Kind in (DeviceLU, DeviceCholesky, DeviceQR)
    @eval LinearAlgebra.ldiv!(f::$Kind, b::Sides) = b .= f \ b
end

function hermitian_spectrum(a::SelfAdjoint, Vectors)
    data = parent(a)
    decompose(out...) = C.pk_linalg_eigh(data.queue, operand(data), triangle_flag(a), out...)
    return results(decompose, data.queue, DeviceVector{real(field_of(data))}, Vectors, nothing)
end

LinearAlgebra.eigen(a::SelfAdjoint) = Eigen(hermitian_spectrum(a, DeviceMatrix{field_of(a)})...)
LinearAlgebra.eigvals(a::SelfAdjoint) = only(hermitian_spectrum(a, nothing))

"As in LinearAlgebra, the values are sorted, and a real matrix with real values has real results."
function general_spectrum(a::Numbers, Vectors)
    checksquare(a)
    decompose(out...) = C.pk_linalg_eig(a.queue, operand(a), out...)
    parts = map(Array, results(decompose, a.queue, DeviceVector{complex(field_of(a))}, Vectors))
    order, is_real = sortperm(parts[1]; by = reim), eltype(a) <: Real && isreal(parts[1])
    return map(x -> DeviceArray((is_real ? real : identity)(x isa Vector ? x[order] : x[:, order]); a.queue), parts)
end

function LinearAlgebra.eigen(a::Numbers)
    LinearAlgebra.ishermitian(a) && return LinearAlgebra.eigen(Hermitian(a))
    return Eigen(general_spectrum(a, DeviceMatrix{complex(field_of(a))})...)
end

LinearAlgebra.eigvals(a::Numbers) =
    LinearAlgebra.ishermitian(a) ? LinearAlgebra.eigvals(Hermitian(a)) : only(general_spectrum(a, nothing))

function singular_spectrum(a::Numbers, flags, Vectors)
    decompose(out...) = C.pk_linalg_svd(a.queue, operand(a), flags, out...)
    return results(decompose, a.queue, Vectors, DeviceVector{real(field_of(a))}, Vectors, nothing)
end

LinearAlgebra.svd(a::Numbers; full::Bool = false) =
    SVD(singular_spectrum(a, full * C.PK_LINALG_FULL, DeviceMatrix{field_of(a)})...)
LinearAlgebra.svdvals(a::Numbers) = only(singular_spectrum(a, 0, nothing))

usual_tolerance(a) = minimum(size(a)) * eps(real(field_of(a)))

function LinearAlgebra.rank(a::Numbers; atol::Real = 0, rtol::Real = usual_tolerance(a) * iszero(atol))
    values = Array(LinearAlgebra.svdvals(a))
    return count(>(max(atol, rtol * maximum(values; init = 0))), values)
end

function LinearAlgebra.pinv(a::Numbers; rtol::Real = usual_tolerance(a))
    tolerance = Ref(C.pk_value(; kind = C.PK_VALUE_FLOAT, real = rtol))
    invert(out) = C.pk_linalg_pseudoinverse(a.queue, operand(a), tolerance, out)
    return only(results(invert, a.queue, DeviceMatrix{field_of(a)}))
end

function LinearAlgebra.opnorm(a::Numbers, p::Real = 2)
    kinds = (1 => C.PK_NORM_LARGEST_COLUMN_SUM, 2 => C.PK_NORM_LARGEST_SINGULAR_VALUE, Inf => C.PK_NORM_LARGEST_ROW_SUM)
    place = findfirst(kind -> kind.first == p, kinds)
    place === nothing && throw(ArgumentError("invalid p-norm p=$p. Valid: 1, 2, Inf"))
    measure(out) = C.pk_linalg_matrix_norm(a.queue, operand(a), kinds[place].second, 0, out)
    return fetched(only(results(measure, a.queue, DeviceArray{real(field_of(a)), 0})))
end

function LinearAlgebra.cond(a::Numbers, p::Real = 2)
    if p == 2
        smallest, largest = extrema(Array(LinearAlgebra.svdvals(a)))
        return iszero(largest) ? oftype(largest, Inf) : largest / smallest
    end
    size = LinearAlgebra.opnorm(a, p)
    return LinearAlgebra.issuccess(LinearAlgebra.lu(a; check = false)) ? size * LinearAlgebra.opnorm(inv(a), p) : oftype(size, Inf)
end
