use std::ptr::null_mut;

use crate::{Array, Element, Error, Result, sys};

/// How [`Array::multiply_add`] treats its factors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ProductOptions {
    /// Uses the left factor's complex conjugate.
    pub conjugate_left: bool,
    /// Uses the right factor's complex conjugate.
    pub conjugate_right: bool,
    /// Lets matrix units round `f32` factors to 11 significant bits.
    pub tf32: bool,
}

impl<T: Element> Array<T> {
    /// Sets this array to `alpha` times the matrix product of `left` and `right`, plus `beta` times itself. The factors
    /// are converted to `T`, and a term whose number is 0 is left out.
    pub fn multiply_add<U: Element>(
        &self,
        alpha: T,
        left: &Array<U>,
        right: &Array<U>,
        beta: T,
        options: ProductOptions,
    ) -> Result<()> {
        let flag = |is_set: bool, bit: u32| u64::from(if is_set { bit } else { 0 });
        let options = sys::pk_product_options {
            flags: flag(options.conjugate_left, sys::PK_PRODUCT_CONJUGATE_LEFT)
                | flag(options.conjugate_right, sys::PK_PRODUCT_CONJUGATE_RIGHT)
                | flag(options.tf32, sys::PK_PRODUCT_TF32),
            alpha: alpha.to_value(),
            beta: beta.to_value(),
            addend: self.as_raw(),
            dtype: T::DTYPE,
            ..Default::default()
        };
        let (queue, target) = (self.queue().as_raw(), self.as_raw());
        Error::check(unsafe {
            sys::pk_array_multiply_add(queue, left.as_raw(), right.as_raw(), &options, target, null_mut())
        })
    }
}
