use crate::{Layout, Parts, sys};

/// A type that a [`Buffer`](crate::Buffer) can hold, and that a kernel can take by value. Declare your own with
/// [`plain!`](crate::plain), which needs no `unsafe`, and has launches check each field.
///
/// # Safety
/// Any bytes are a valid value, and a value has no padding. A `#[repr(C)]` struct of `Plain` fields is such a type once
/// its gaps are fields too. Kernels that get it declare it with the same layout, of which only the size can be checked.
pub unsafe trait Plain: Copy + Send + Sync + 'static {
    /// What a launch checks against the kernel's signature. Any struct takes bytes.
    #[doc(hidden)]
    const LANE: (sys::pk_dtype, usize) = (sys::PK_DTYPE_UINT8, 1);

    #[doc(hidden)]
    const LAYOUT: Layout = Layout::of::<Self>(Parts::Unstated);

    #[doc(hidden)]
    #[inline]
    fn number(&self) -> sys::pk_value {
        sys::pk_value::default()
    }
}

unsafe impl<T: Plain, const N: usize> Plain for [T; N] {
    const LANE: (sys::pk_dtype, usize) = T::LANE;
    const LAYOUT: Layout = Layout::of::<Self>(Parts::Elements(&T::LAYOUT));
}

/// A complex number, laid out as `pk::complex`, C's and `num_complex`'s are.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Complex<T> {
    /// The real part.
    pub re: T,
    /// The imaginary part.
    pub im: T,
}

pub(crate) mod sealed {
    use crate::{Plain, sys};

    pub trait Typed: Copy + Default + Send + Sync + 'static {
        const DTYPE: sys::pk_dtype;
        /// A device's bool may be any byte.
        type Stored: Plain;
        fn load(stored: Self::Stored) -> Self;
        fn to_value(self) -> sys::pk_value;
        fn from_value(value: sys::pk_value) -> Self;
    }
}

/// A type that an [`Array`](crate::Array) can hold: `bool`, the integers up to 64 bits, `f32`, `f64` and their
/// [`Complex`] forms.
pub trait Element: sealed::Typed {
    /// The type of its sums and products, which has 64 bits for `bool` and the integers.
    type Sum: Element;
}

/// `f32`, `f64` and their [`Complex`] forms.
pub trait Float: Element {}

macro_rules! elements {
    ($kind:ident, |$x:ident| $fields:tt, |$value:ident| $back:expr; $($type:ty: $dtype:ident, $sum:ty;)*) => {$(
        unsafe impl Plain for $type {
            const LANE: (sys::pk_dtype, usize) = (sys::$dtype, size_of::<Self>());
            const LAYOUT: Layout = Layout::number(sys::$kind, size_of::<Self>());

            #[inline]
            fn number(&self) -> sys::pk_value {
                let $x = *self;
                let (integer, real, imag) = $fields;
                sys::pk_value { kind: sys::$kind, integer, real, imag, ..Default::default() }
            }
        }

        impl sealed::Typed for $type {
            const DTYPE: sys::pk_dtype = sys::$dtype;
            type Stored = Self;

            fn load(stored: Self) -> Self {
                stored
            }

            fn to_value(self) -> sys::pk_value {
                sys::pk_value { dtype: sys::$dtype, ..self.number() }
            }

            fn from_value($value: sys::pk_value) -> Self {
                $back
            }
        }

        impl Element for $type {
            type Sum = $sum;
        }
    )*};
}

elements! { PK_VALUE_INT, |x| (x as _, 0.0, 0.0), |value| value.integer as _;
    i8: PK_DTYPE_INT8, i64;
    i16: PK_DTYPE_INT16, i64;
    i32: PK_DTYPE_INT32, i64;
    i64: PK_DTYPE_INT64, i64;
    isize: PK_DTYPE_INT64, i64;
}

elements! { PK_VALUE_UINT, |x| (x as _, 0.0, 0.0), |value| value.integer as _;
    u8: PK_DTYPE_UINT8, u64;
    u16: PK_DTYPE_UINT16, u64;
    u32: PK_DTYPE_UINT32, u64;
    u64: PK_DTYPE_UINT64, u64;
    usize: PK_DTYPE_UINT64, u64;
}

const _: () = assert!(size_of::<usize>() == 8, "Polykern runs on 64-bit systems");

elements! { PK_VALUE_FLOAT, |x| (0, x as _, 0.0), |value| value.real as _;
    f32: PK_DTYPE_FLOAT32, f32;
    f64: PK_DTYPE_FLOAT64, f64;
}

elements! { PK_VALUE_COMPLEX, |x| (0, x.re as _, x.im as _), |value| Complex { re: value.real as _, im: value.imag as _ };
    Complex<f32>: PK_DTYPE_COMPLEX64, Self;
    Complex<f64>: PK_DTYPE_COMPLEX128, Self;
}

impl Float for f32 {}
impl Float for f64 {}
impl Float for Complex<f32> {}
impl Float for Complex<f64> {}

impl sealed::Typed for bool {
    const DTYPE: sys::pk_dtype = sys::PK_DTYPE_BOOL;
    type Stored = u8;

    fn load(stored: u8) -> bool {
        stored != 0
    }

    #[inline]
    fn to_value(self) -> sys::pk_value {
        sys::pk_value { kind: sys::PK_VALUE_BOOL, dtype: Self::DTYPE, integer: self.into(), ..Default::default() }
    }

    fn from_value(value: sys::pk_value) -> bool {
        value.integer != 0
    }
}

impl Element for bool {
    type Sum = i64;
}
