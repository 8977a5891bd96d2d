//! Fourier transforms of any length, with NumPy's signs and layouts.

use std::ptr::{null, null_mut};

use crate::array::c_shape;
use crate::{Array, Complex, Element, Float, Queue, Result, sys};

/// Which transforms are divided by the product of their lengths.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u32)]
pub enum Norm {
    /// The inverse ones.
    #[default]
    Backward = sys::PK_FFT_NORM_BACKWARD,
    /// Both directions, by the product's square root.
    Ortho = sys::PK_FFT_NORM_ORTHO,
    /// The forward ones.
    Forward = sys::PK_FFT_NORM_FORWARD,
}

/// `f32` and `f64`.
pub trait Real: Float {}
impl Real for f32 {}
impl Real for f64 {}

fn transform<T: Element, U: Element>(
    kind: sys::pk_fft_transform,
    array: &Array<T>,
    axes: &[i32],
    real_length: Option<usize>,
    norm: Norm,
) -> Result<Array<U>> {
    let mut lengths = vec![-1; axes.len()];
    if let (Some(last), Some(length)) = (lengths.last_mut(), real_length) {
        *last = c_shape(&[length])[0];
    }
    let options = sys::pk_fft_options {
        axes: axes.as_ptr(),
        lengths: lengths.as_ptr(),
        axis_count: axes.len() as u32,
        norm: norm as u32,
        ..Default::default()
    };
    array.derive(|queue, array, result| unsafe { sys::pk_array_fft(queue, kind, array, &options, null_mut(), result) })
}

impl<T: Real> Array<Complex<T>>
where
    Complex<T>: Element,
{
    /// The transform along each of `axes`.
    pub fn fft(&self, axes: &[i32], norm: Norm) -> Result<Self> {
        transform(sys::PK_FFT_FORWARD, self, axes, None, norm)
    }

    /// The inverse of [`fft`](Self::fft).
    pub fn ifft(&self, axes: &[i32], norm: Norm) -> Result<Self> {
        transform(sys::PK_FFT_INVERSE, self, axes, None, norm)
    }

    /// The inverse of [`rfft`](Array::rfft). The result has `length` along the last of `axes`.
    pub fn irfft(&self, axes: &[i32], length: usize, norm: Norm) -> Result<Array<T>> {
        transform(sys::PK_FFT_INVERSE_TO_REAL, self, axes, Some(length), norm)
    }

    /// The transform of a Hermitian signal, given its first half. The result has `length` along the last of `axes`.
    pub fn hfft(&self, axes: &[i32], length: usize, norm: Norm) -> Result<Array<T>> {
        transform(sys::PK_FFT_FORWARD_TO_REAL, self, axes, Some(length), norm)
    }
}

impl<T: Real> Array<T>
where
    Complex<T>: Element,
{
    /// The transform along each of `axes`. Along the last, it has only the first `n / 2 + 1` frequencies.
    pub fn rfft(&self, axes: &[i32], norm: Norm) -> Result<Array<Complex<T>>> {
        transform(sys::PK_FFT_FORWARD_FROM_REAL, self, axes, None, norm)
    }

    /// The inverse of [`hfft`](Array::hfft).
    pub fn ihfft(&self, axes: &[i32], norm: Norm) -> Result<Array<Complex<T>>> {
        transform(sys::PK_FFT_INVERSE_FROM_REAL, self, axes, None, norm)
    }
}

impl<T: Element> Array<T> {
    fn shift_frequencies(&self, axes: Option<&[i32]>, inverse: bool) -> Result<Self> {
        let (axes, count) = axes.map_or((null(), 0), |axes| (axes.as_ptr(), axes.len() as u32));
        self.derive(|queue, array, result| unsafe {
            sys::pk_array_fft_shift(queue, array, axes, count, inverse.into(), result)
        })
    }

    /// Moves frequency 0 to the middle of each of `axes`, or of all.
    pub fn fftshift(&self, axes: Option<&[i32]>) -> Result<Self> {
        self.shift_frequencies(axes, false)
    }

    /// The inverse of [`fftshift`](Self::fftshift).
    pub fn ifftshift(&self, axes: Option<&[i32]>) -> Result<Self> {
        self.shift_frequencies(axes, true)
    }
}

fn frequencies<T: Real>(queue: &Queue, length: usize, spacing: f64, from_real: bool) -> Result<Array<T>> {
    Array::adopt(queue, |queue, result| unsafe {
        sys::pk_array_fft_frequencies(queue, T::DTYPE, c_shape(&[length])[0], spacing, from_real.into(), result)
    })
}

/// The frequencies of [`Array::fft`]'s results, for `length` samples that lie `spacing` apart.
pub fn fftfreq<T: Real>(queue: &Queue, length: usize, spacing: f64) -> Result<Array<T>> {
    frequencies(queue, length, spacing, false)
}

/// The same for [`Array::rfft`].
pub fn rfftfreq<T: Real>(queue: &Queue, length: usize, spacing: f64) -> Result<Array<T>> {
    frequencies(queue, length, spacing, true)
}
