use std::{ops, ptr};

use crate::error::c_text;
use crate::launch::array_value;
use crate::{Argument, Array, Element, Float, Queue, Result, sys};

pub(crate) mod sealed {
    pub trait Value<T> {
        /// It borrows from `self`.
        fn operand(&self) -> crate::sys::pk_value;
    }
}

/// The other side of an elementwise operation: a `T`, or an `&Array<T>`, which is broadcast.
pub trait Operand<T>: sealed::Value<T> {}

impl<T, V: sealed::Value<T>> Operand<T> for V {}

impl<T: Element> sealed::Value<T> for T {
    fn operand(&self) -> sys::pk_value {
        self.to_value()
    }
}

impl<T: Element> sealed::Value<T> for &Array<T> {
    fn operand(&self) -> sys::pk_value {
        array_value(self.as_raw())
    }
}

impl<T: Element> Array<T> {
    /// `function` of this array and then `others`.
    fn apply<U: Element>(&self, function: sys::pk_function, others: &[sys::pk_value]) -> Result<Array<U>> {
        let operands = [&[array_value(self.as_raw())], others].concat();
        self.derive(|queue, _, result| unsafe {
            sys::pk_array_apply(queue, function, operands.as_ptr(), operands.len() as u32, ptr::null_mut(), result)
        })
    }

    /// Evaluates C++ `code` over one element of each named operand, in one pass, and converts its value to `T`. The
    /// operands are arrays, which are broadcast together, and numbers, which take the arrays' type where their kind
    /// allows. New numbers and lengths need no new kernel.
    ///
    /// # Safety
    /// `code` has no undefined behaviour for these elements, such as a signed overflow or a wild pointer.
    pub unsafe fn map(queue: &Queue, code: &str, operands: &[(&str, &dyn Argument)]) -> Result<Self> {
        let (names, values): (Vec<_>, Vec<_>) = operands.iter().map(|(name, each)| (*name, each.value())).unzip();
        let (code, names) = (c_text(code, "the code")?, c_text(names.join(","), "the list of names")?);
        let expression = sys::pk_expression {
            code: code.as_ptr(),
            names: names.as_ptr(),
            operands: values.as_ptr(),
            operand_count: values.len() as u32,
            dtype: T::DTYPE,
            ..Default::default()
        };
        Self::adopt(queue, |queue, result| unsafe { sys::pk_array_map(queue, &expression, ptr::null_mut(), result) })
    }
}

impl Array<bool> {
    /// NumPy's `where`: the elements of `yes` where this array holds, and else those of `no`.
    pub fn choose<T: Element>(&self, yes: impl Operand<T>, no: impl Operand<T>) -> Result<Array<T>> {
        self.apply(sys::PK_FUNCTION_WHERE, &[yes.operand(), no.operand()])
    }
}

macro_rules! methods {
    ($bound:ident -> $result:ty: $($name:ident($($other:ident)?) = $function:ident,)*) => {
        impl<T: $bound> Array<T> {$(
            #[doc = concat!("NumPy's `", stringify!($name), "` of each element.")]
            pub fn $name(&self $(, $other: impl Operand<T>)?) -> Result<Array<$result>> {
                self.apply(sys::$function, &[$($other.operand())?])
            }
        )*}
    };
}

methods! { Element -> T:
    abs() = PK_FUNCTION_ABS,
    maximum(other) = PK_FUNCTION_MAXIMUM,
    minimum(other) = PK_FUNCTION_MINIMUM,
    pow(exponent) = PK_FUNCTION_POW,
}

methods! { Element -> bool:
    equal(other) = PK_FUNCTION_EQUAL,
    not_equal(other) = PK_FUNCTION_NOT_EQUAL,
    less(other) = PK_FUNCTION_LESS,
    less_equal(other) = PK_FUNCTION_LESS_EQUAL,
    greater(other) = PK_FUNCTION_GREATER,
    greater_equal(other) = PK_FUNCTION_GREATER_EQUAL,
    isnan() = PK_FUNCTION_ISNAN,
}

methods! { Float -> T:
    sqrt() = PK_FUNCTION_SQRT,
    exp() = PK_FUNCTION_EXP,
    log() = PK_FUNCTION_LOG,
    sin() = PK_FUNCTION_SIN,
    cos() = PK_FUNCTION_COS,
    tan() = PK_FUNCTION_TAN,
    tanh() = PK_FUNCTION_TANH,
    floor() = PK_FUNCTION_FLOOR,
    ceil() = PK_FUNCTION_CEIL,
}

macro_rules! operators {
    ($($bound:ident: $operator:ident::$name:ident($($other:ident: $side:ident)?) = $function:ident,)*) => {$(
        impl<T: $bound $(, $side: Operand<T>)?> ops::$operator<$($side)?> for &Array<T> {
            type Output = Result<Array<T>>;

            fn $name(self $(, $other: $side)?) -> Self::Output {
                self.apply(sys::$function, &[$($other.operand())?])
            }
        }
    )*};
}

operators! {
    Element: Add::add(right: Right) = PK_FUNCTION_ADD,
    Element: Sub::sub(right: Right) = PK_FUNCTION_SUBTRACT,
    Element: Mul::mul(right: Right) = PK_FUNCTION_MULTIPLY,
    Float: Div::div(right: Right) = PK_FUNCTION_DIVIDE,
    Element: BitAnd::bitand(right: Right) = PK_FUNCTION_BITWISE_AND,
    Element: BitOr::bitor(right: Right) = PK_FUNCTION_BITWISE_OR,
    Element: BitXor::bitxor(right: Right) = PK_FUNCTION_BITWISE_XOR,
    Element: Neg::neg() = PK_FUNCTION_NEGATIVE,
    Element: Not::not() = PK_FUNCTION_BITWISE_INVERT,
}
