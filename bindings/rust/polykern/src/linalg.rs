//! Linear algebra, by NumPy's names. The last two axes of an [`Array`] are a matrix, and those before them a batch.
//!
//! A matrix that is singular, not positive definite or not finite gives [`ErrorKind::Linalg`](crate::ErrorKind), and a
//! function that may say so waits.

use std::ptr::{null, null_mut};

use crate::{Array, Complex, Element, Error, Float, Result, sys};

/// The element types that linear algebra takes.
pub trait Field: Float {
    /// The type of its magnitudes.
    type Real: Element;
    /// The complex type of its precision.
    type Complex: Element;
}

macro_rules! fields {
    ($($type:ty: $real:ty),*) => {$(
        impl Field for $type {
            type Real = $real;
            type Complex = Complex<$real>;
        }
    )*};
}
fields!(f32: f32, f64: f64, Complex<f32>: f32, Complex<f64>: f64);

/// The part of a matrix that a function reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Triangle {
    /// On and below the diagonal.
    Lower = 0,
    /// On and above it.
    Upper = sys::PK_LINALG_UPPER,
}

/// The shape of the orthogonal factors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Factors {
    /// As many vectors as the matrix's shorter side.
    Reduced = 0,
    /// Square.
    Full = sys::PK_LINALG_FULL,
}

/// The kinds of [`Array::matrix_norm`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum MatrixNorm {
    /// The root of the sum of the squared magnitudes.
    Frobenius = sys::PK_NORM_FROBENIUS,
    /// The largest sum of a column's magnitudes.
    One = sys::PK_NORM_LARGEST_COLUMN_SUM,
    /// The largest sum of a row's magnitudes.
    Infinity = sys::PK_NORM_LARGEST_ROW_SUM,
    /// The largest singular value.
    Spectral = sys::PK_NORM_LARGEST_SINGULAR_VALUE,
    /// The sum of the singular values.
    Nuclear = sys::PK_NORM_NUCLEAR,
}

/// An LU factorisation with partial pivoting.
#[derive(Debug)]
pub struct Lu<T: Field> {
    /// L below the diagonal, where its own is ones, and U on and above it.
    pub factors: Array<T>,
    /// For `k` from 0 on, row `k` changed places with row `pivots[k]`.
    pub pivots: Array<i32>,
}

/// Eigenvalues, and the eigenvectors as columns.
#[derive(Debug)]
pub struct Eigensystem<V: Element, T: Element> {
    /// One for each column of `vectors`.
    pub values: Array<V>,
    /// Each has the length 1.
    pub vectors: Array<T>,
}

/// The matrix as `u * diag(values) * vh`.
#[derive(Debug)]
pub struct Svd<T: Field> {
    /// The left singular vectors, as columns.
    pub u: Array<T>,
    /// They descend.
    pub values: Array<T::Real>,
    /// The adjoints of the right singular vectors, as rows.
    pub vh: Array<T>,
}

/// The outputs of one call. It releases those that are not taken.
struct Outputs<'a, T: Element>(&'a Array<T>, [sys::pk_array; 3]);

impl<'a, T: Element> Outputs<'a, T> {
    fn of(
        a: &'a Array<T>,
        call: impl FnOnce(sys::pk_queue, sys::pk_array, [&mut sys::pk_array; 3]) -> sys::pk_status,
    ) -> Result<Self> {
        let mut outputs = Self(a, [null_mut(); 3]);
        Error::check(call(a.queue().as_raw(), a.as_raw(), outputs.1.each_mut()))?;
        Ok(outputs)
    }

    fn take<U: Element>(&mut self, index: usize) -> Result<Array<U>> {
        Array::adopt(self.0.queue(), |_, result| {
            std::mem::swap(result, &mut self.1[index]);
            sys::PK_OK
        })
    }
}

impl<T: Element> Drop for Outputs<'_, T> {
    fn drop(&mut self) {
        for handle in self.1 {
            // SAFETY: the handle is null, or ours alone.
            unsafe { sys::pk_array_release(handle) };
        }
    }
}

fn with_tolerance<R>(tolerance: Option<f64>, call: impl FnOnce(*const sys::pk_value) -> R) -> R {
    let value = tolerance.map(|real| sys::pk_value { kind: sys::PK_VALUE_FLOAT, real, ..Default::default() });
    call(value.as_ref().map_or(null(), std::ptr::from_ref))
}

impl<T: Field> Lu<T> {
    /// As [`Array::solve`], with the factored matrix.
    pub fn solve(&self, b: &Array<T>) -> Result<Array<T>> {
        self.factors.derive(|queue, lu, x| unsafe {
            sys::pk_linalg_lu_solve(queue, lu, self.pivots.as_raw(), b.as_raw(), 0, x)
        })
    }
}

impl<T: Field> Array<T> {
    /// `x` with `self * x = b`. `b` is a vector only if it has one axis.
    pub fn solve(&self, b: &Self) -> Result<Self> {
        self.derive(|queue, a, x| unsafe { sys::pk_linalg_solve(queue, a, b.as_raw(), x, null_mut()) })
    }

    /// The same with one triangle of the matrix.
    pub fn solve_triangular(&self, b: &Self, triangle: Triangle) -> Result<Self> {
        self.derive(|queue, a, x| unsafe {
            sys::pk_linalg_solve_triangular(queue, a, b.as_raw(), triangle as u64, null_mut(), x)
        })
    }

    /// The inverse.
    pub fn inv(&self) -> Result<Self> {
        self.derive(|queue, a, inverse| unsafe { sys::pk_linalg_inverse(queue, a, inverse, null_mut()) })
    }

    /// A singular matrix has factors too.
    pub fn lu(&self) -> Result<Lu<T>> {
        let mut outputs = Outputs::of(self, |queue, a, [factors, pivots, info]| unsafe {
            sys::pk_linalg_lu(queue, a, factors, pivots, info)
        })?;
        Ok(Lu { factors: outputs.take(0)?, pivots: outputs.take(1)? })
    }

    /// The determinant.
    pub fn det(&self) -> Result<Self> {
        self.derive(|queue, a, value| unsafe { sys::pk_linalg_determinant(queue, a, value, null_mut(), null_mut()) })
    }

    /// The determinant's sign, and the natural logarithm of its magnitude.
    pub fn slogdet(&self) -> Result<(Self, Array<T::Real>)> {
        let mut outputs = Outputs::of(self, |queue, a, [sign, logarithm, _]| unsafe {
            sys::pk_linalg_determinant(queue, a, null_mut(), sign, logarithm)
        })?;
        Ok((outputs.take(0)?, outputs.take(1)?))
    }

    /// The Cholesky factor in the triangle that it is computed from.
    pub fn cholesky(&self, triangle: Triangle) -> Result<Self> {
        self.derive(|queue, a, factor| unsafe {
            sys::pk_linalg_cholesky(queue, a, triangle as u64, factor, null_mut())
        })
    }

    /// Q and R.
    pub fn qr(&self, factors: Factors) -> Result<(Self, Self)> {
        let mut outputs =
            Outputs::of(self, |queue, a, [q, r, _]| unsafe { sys::pk_linalg_qr(queue, a, factors as u64, q, r) })?;
        Ok((outputs.take(0)?, outputs.take(1)?))
    }

    /// Of a Hermitian matrix. The values ascend.
    pub fn eigh(&self, triangle: Triangle) -> Result<Eigensystem<T::Real, T>> {
        let mut outputs = Outputs::of(self, |queue, a, [values, vectors, _]| unsafe {
            sys::pk_linalg_eigh(queue, a, triangle as u64, values, vectors, null_mut())
        })?;
        Ok(Eigensystem { values: outputs.take(0)?, vectors: outputs.take(1)? })
    }

    /// The values of [`eigh`](Self::eigh).
    pub fn eigvalsh(&self, triangle: Triangle) -> Result<Array<T::Real>> {
        self.derive(|queue, a, values| unsafe {
            sys::pk_linalg_eigh(queue, a, triangle as u64, values, null_mut(), null_mut())
        })
    }

    /// Of any square matrix, computed on the host.
    pub fn eig(&self) -> Result<Eigensystem<T::Complex, T::Complex>> {
        let mut outputs = Outputs::of(self, |queue, a, [values, vectors, _]| unsafe {
            sys::pk_linalg_eig(queue, a, values, vectors)
        })?;
        Ok(Eigensystem { values: outputs.take(0)?, vectors: outputs.take(1)? })
    }

    /// The values of [`eig`](Self::eig).
    pub fn eigvals(&self) -> Result<Array<T::Complex>> {
        self.derive(|queue, a, values| unsafe { sys::pk_linalg_eig(queue, a, values, null_mut()) })
    }

    /// The singular value decomposition.
    pub fn svd(&self, factors: Factors) -> Result<Svd<T>> {
        let mut outputs = Outputs::of(self, |queue, a, [u, values, vh]| unsafe {
            sys::pk_linalg_svd(queue, a, factors as u64, u, values, vh, null_mut())
        })?;
        Ok(Svd { u: outputs.take(0)?, values: outputs.take(1)?, vh: outputs.take(2)? })
    }

    /// The values of [`svd`](Self::svd).
    pub fn svdvals(&self) -> Result<Array<T::Real>> {
        self.derive(|queue, a, values| unsafe {
            sys::pk_linalg_svd(queue, a, 0, null_mut(), values, null_mut(), null_mut())
        })
    }

    /// The count of singular values above `tolerance` times the largest. By default that is the type's epsilon times
    /// the matrix's longer side.
    pub fn matrix_rank(&self, tolerance: Option<f64>) -> Result<Array<i64>> {
        with_tolerance(tolerance, |value| {
            self.derive(|queue, a, rank| unsafe { sys::pk_linalg_rank(queue, a, value, rank) })
        })
    }

    /// The pseudoinverse, with the tolerance of [`matrix_rank`](Self::matrix_rank).
    pub fn pinv(&self, tolerance: Option<f64>) -> Result<Self> {
        with_tolerance(tolerance, |value| {
            self.derive(|queue, a, inverse| unsafe { sys::pk_linalg_pseudoinverse(queue, a, value, inverse) })
        })
    }

    /// The shortest `x` that minimises the length of `self * x - b`, with the same tolerance.
    pub fn lstsq(&self, b: &Self, tolerance: Option<f64>) -> Result<Self> {
        with_tolerance(tolerance, |value| {
            self.derive(|queue, a, x| unsafe {
                sys::pk_linalg_least_squares(queue, a, b.as_raw(), value, x, null_mut(), null_mut(), null_mut())
            })
        })
    }

    /// An integer power of a square matrix.
    pub fn matrix_power(&self, exponent: i64) -> Result<Self> {
        self.derive(|queue, a, power| unsafe { sys::pk_linalg_matrix_power(queue, a, exponent, power) })
    }

    /// `sum(|x|^order)^(1 / order)` over `axes`, or over all.
    pub fn vector_norm(&self, order: f64, axes: Option<&[i32]>) -> Result<Array<T::Real>> {
        let (axes, count) = axes.map_or((null(), 0), |axes| (axes.as_ptr(), axes.len() as u32));
        self.derive(|queue, x, norm| unsafe { sys::pk_linalg_vector_norm(queue, x, order, axes, count, 0, norm) })
    }

    /// The norm of each matrix.
    pub fn matrix_norm(&self, kind: MatrixNorm) -> Result<Array<T::Real>> {
        self.derive(|queue, a, norm| unsafe { sys::pk_linalg_matrix_norm(queue, a, kind as u32, 0, norm) })
    }
}
