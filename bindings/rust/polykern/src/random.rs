use std::ops::RangeInclusive;

use crate::array::c_shape;
use crate::{Array, Element, Error, Float, Queue, Result, sys};

/// Draws arrays of random numbers. A seed gives the same integers and uniform numbers on every device.
#[derive(Clone, Debug)]
pub struct Generator(sys::pk_generator);

impl Generator {
    /// The start of `seed`'s stream.
    pub fn new(seed: u64) -> Self {
        Self(sys::pk_generator { seed, position: 0 })
    }

    fn draw<T: Element>(
        &mut self,
        queue: &Queue,
        shape: &[usize],
        fill: impl FnOnce(sys::pk_queue, &mut sys::pk_generator, sys::pk_array) -> sys::pk_status,
    ) -> Result<Array<T>> {
        let shape = c_shape(shape);
        let array = Array::adopt(queue, |queue, array| unsafe {
            sys::pk_array_create(queue, T::DTYPE, shape.as_ptr(), shape.len() as u32, array)
        })?;
        Error::check(fill(queue.as_raw(), &mut self.0, array.as_raw()))?;
        Ok(array)
    }

    /// Floats in [0, 1).
    pub fn uniform<T: Float>(&mut self, queue: &Queue, shape: &[usize]) -> Result<Array<T>> {
        self.draw(queue, shape, |queue, state, array| unsafe { sys::pk_array_random_uniform(queue, state, array) })
    }

    /// Floats of mean 0 and variance 1.
    pub fn normal<T: Float>(&mut self, queue: &Queue, shape: &[usize]) -> Result<Array<T>> {
        self.draw(queue, shape, |queue, state, array| unsafe { sys::pk_array_random_normal(queue, state, array) })
    }

    /// Integers in `range`.
    pub fn integers<T: Element + Ord>(
        &mut self,
        queue: &Queue,
        shape: &[usize],
        range: RangeInclusive<T>,
    ) -> Result<Array<T>> {
        let (low, high) = (range.start().to_value(), range.end().to_value());
        self.draw(queue, shape, |queue, state, array| unsafe {
            sys::pk_array_random_integers(queue, state, &low, &high, array)
        })
    }
}
