use std::ptr::{null, null_mut};

use crate::element::sealed::Typed;
use crate::error::output;
use crate::{Array, Element, Float, Result, sys};

/// The direction of a sort. Either is stable, and has NaN as the largest value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// The smallest first.
    Ascending,
    /// The largest first.
    Descending,
}

impl Order {
    fn raw(self) -> sys::pk_sort_options {
        let flags = if self == Self::Descending { sys::PK_SORT_DESCENDING } else { 0 };
        sys::pk_sort_options { flags: flags.into(), ..Default::default() }
    }
}

macro_rules! reductions {
    ($bound:ident: $($whole:ident, $along:ident -> $result:ty = $reduction:ident: $what:literal,)*) => {
        impl<T: $bound> Array<T> {$(
            #[doc = concat!("Waits, and gives ", $what, " of all elements.")]
            pub fn $whole(&self) -> Result<$result> {
                Ok(<$result>::from_value(self.reduce_to_host(sys::$reduction)?.0))
            }

            #[doc = concat!("An array without `axis`, which holds ", $what, " of each line along it.")]
            pub fn $along(&self, axis: i32) -> Result<Array<$result>> {
                let options = sys::pk_reduce_options { axes: &axis, axis_count: 1, ..Default::default() };
                self.derive(|queue, array, result| unsafe {
                    sys::pk_array_reduce(queue, sys::$reduction, array, &options, null_mut(), result)
                })
            }
        )*}
    };
}

reductions! { Element:
    sum, sum_axis -> T::Sum = PK_REDUCE_SUM: "the sum",
    product, product_axis -> T::Sum = PK_REDUCE_PRODUCT: "the product",
    min, min_axis -> T = PK_REDUCE_MIN: "the least",
    max, max_axis -> T = PK_REDUCE_MAX: "the greatest",
    any, any_axis -> bool = PK_REDUCE_ANY: "the logical or",
    all, all_axis -> bool = PK_REDUCE_ALL: "the logical and",
}

reductions! { Float:
    mean, mean_axis -> T = PK_REDUCE_MEAN: "the mean",
}

impl<T: Element> Array<T> {
    fn reduce_to_host(&self, reduction: sys::pk_reduction) -> Result<(sys::pk_value, i64)> {
        let (queue, mut position) = (self.queue().as_raw(), 0);
        let value = output(|value| unsafe {
            sys::pk_array_reduce_to_host(queue, reduction, self.as_raw(), null(), value, &mut position)
        })?;
        Ok((value, position))
    }

    /// Waits, and gives the first row-major position of the least element.
    pub fn argmin(&self) -> Result<usize> {
        Ok(self.reduce_to_host(sys::PK_REDUCE_ARGMIN)?.1 as usize)
    }

    /// Waits, and gives the first row-major position of the greatest element.
    pub fn argmax(&self) -> Result<usize> {
        Ok(self.reduce_to_host(sys::PK_REDUCE_ARGMAX)?.1 as usize)
    }

    /// The running sum along `axis`.
    pub fn cumsum(&self, axis: i32) -> Result<Array<T::Sum>> {
        self.derive(|queue, array, result| unsafe {
            sys::pk_array_scan(queue, sys::PK_REDUCE_SUM, array, axis, null(), null_mut(), result)
        })
    }

    /// A copy that is sorted along `axis`.
    pub fn sort(&self, axis: i32, order: Order) -> Result<Self> {
        self.derive(|queue, array, result| unsafe {
            sys::pk_array_sort(queue, array, axis, &order.raw(), null_mut(), result)
        })
    }

    /// The positions along `axis` that would sort it.
    pub fn argsort(&self, axis: i32, order: Order) -> Result<Array<i64>> {
        self.derive(|queue, array, result| unsafe { sys::pk_array_argsort(queue, array, axis, &order.raw(), result) })
    }

    /// The row-major positions of the elements that are not zero. It waits for their count.
    pub fn find_all(&self) -> Result<Array<i64>> {
        self.derive(|queue, array, result| unsafe { sys::pk_array_find_all(queue, array, null(), result) })
    }
}
