use std::marker::PhantomData;
use std::ops::RangeBounds;
use std::ptr;

use crate::buffer::{checked_range, read_vec};
use crate::error::output;
use crate::handle::{Handle, as_raw};
use crate::{Element, Error, ErrorKind, Operand, Queue, Result, sys};

/// An n-dimensional, row-major array on a device, whose operations follow NumPy. They run on its queue, and only those
/// that hand something to the host wait. An axis may be negative, to count from the end.
///
/// A view shares the memory, and keeps it alive.
#[derive(Debug)]
pub struct Array<T: Element> {
    handle: Handle<sys::pk_array_t>,
    shape: Vec<usize>,
    queue: Queue,
    element: PhantomData<T>,
}

pub(crate) fn c_shape(shape: &[usize]) -> Vec<i64> {
    shape.iter().map(|&length| length.try_into().unwrap_or(i64::MAX)).collect()
}

fn require_count(shape: &[usize], count: usize) -> Result<()> {
    if shape.iter().fold(1usize, |product, &length| product.saturating_mul(length)) == count {
        return Ok(());
    }
    Err(Error::new(ErrorKind::InvalidArgument, format!("{count} values don't make the shape {shape:?}")))
}

impl<T: Element> Array<T> {
    /// The array that `call`, which gets the queue, writes to its output.
    pub(crate) fn adopt(
        queue: &Queue,
        call: impl FnOnce(sys::pk_queue, &mut sys::pk_array) -> sys::pk_status,
    ) -> Result<Self> {
        let handle = Handle::new(|array| call(queue.as_raw(), array))?;
        let info = output(|info| unsafe { sys::pk_array_get_info(handle.raw(), info) })?;
        // Reads rely on this for the size of the host's memory.
        if info.dtype != T::DTYPE {
            let message = format!("the operation does not give {}; `cast` the array first", std::any::type_name::<T>());
            return Err(Error::new(ErrorKind::InvalidType, message));
        }
        let shape = (0..info.rank as usize).map(|axis| unsafe { *info.shape.add(axis) } as usize).collect();
        Ok(Self { handle, shape, queue: queue.clone(), element: PhantomData })
    }

    /// The same, for a call that also gets this array.
    pub(crate) fn derive<U: Element>(
        &self,
        call: impl FnOnce(sys::pk_queue, sys::pk_array, &mut sys::pk_array) -> sys::pk_status,
    ) -> Result<Array<U>> {
        Array::adopt(&self.queue, |queue, result| call(queue, self.as_raw(), result))
    }

    /// A copy of `values`, in row-major order.
    pub fn from_slice(queue: &Queue, values: &[T], shape: &[usize]) -> Result<Self> {
        require_count(shape, values.len())?;
        let (shape, host) = (c_shape(shape), values.as_ptr().cast());
        Self::adopt(queue, |queue, array| unsafe {
            sys::pk_array_from_host(queue, T::DTYPE, shape.as_ptr(), shape.len() as u32, host, ptr::null(), array)
        })
    }

    /// An array whose elements are all `value`.
    pub fn full(queue: &Queue, shape: &[usize], value: T) -> Result<Self> {
        let shape = c_shape(shape);
        Self::adopt(queue, |queue, array| unsafe {
            sys::pk_array_full(queue, T::DTYPE, shape.as_ptr(), shape.len() as u32, &value.to_value(), array)
        })
    }

    /// An array of zeros.
    pub fn zeros(queue: &Queue, shape: &[usize]) -> Result<Self> {
        Self::full(queue, shape, T::default())
    }

    /// A vector from `start` up to, but without, `stop`.
    pub fn arange(queue: &Queue, start: T, stop: T, step: T) -> Result<Self> {
        let [start, stop, step] = [start, stop, step].map(T::to_value);
        Self::adopt(queue, |queue, array| unsafe { sys::pk_array_arange(queue, T::DTYPE, &start, &stop, &step, array) })
    }

    /// The length of each axis.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// How many elements it has.
    pub fn len(&self) -> usize {
        if self.is_empty() { 0 } else { self.shape.iter().product() }
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.shape.contains(&0)
    }

    /// The queue that its operations run on.
    pub fn queue(&self) -> &Queue {
        &self.queue
    }

    /// Waits, and gives the elements in row-major order.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let read = |host: *mut T::Stored| unsafe {
            sys::pk_array_read(self.queue.as_raw(), self.as_raw(), host.cast(), ptr::null())
        };
        // SAFETY: `adopt` has checked the type.
        Ok(unsafe { read_vec(self.len(), read) }?.into_iter().map(T::load).collect())
    }

    /// Copies from `values`, which are as many, in row-major order.
    pub fn write(&self, values: &[T]) -> Result<()> {
        require_count(&self.shape, values.len())?;
        Error::check(unsafe {
            sys::pk_array_write(self.queue.as_raw(), self.as_raw(), values.as_ptr().cast(), ptr::null())
        })
    }

    /// Sets the elements from a number, or from an array that is broadcast to this one and may overlap it.
    pub fn assign(&self, source: impl Operand<T>) -> Result<()> {
        Error::check(unsafe { sys::pk_array_assign(self.queue.as_raw(), self.as_raw(), &source.operand()) })
    }

    /// A contiguous copy on `queue`, which may be of another device.
    pub fn copy_to(&self, queue: &Queue) -> Result<Self> {
        Self::adopt(queue, |queue, copy| unsafe { sys::pk_array_copy(queue, self.as_raw(), T::DTYPE, copy) })
    }

    /// A contiguous copy, converted as `as` does.
    pub fn cast<U: Element>(&self) -> Result<Array<U>> {
        self.derive(|queue, array, copy| unsafe { sys::pk_array_copy(queue, array, U::DTYPE, copy) })
    }

    /// The same elements in another shape: a view where strides allow one, else a copy.
    pub fn reshape(&self, shape: &[usize]) -> Result<Self> {
        let shape = c_shape(shape);
        self.derive(|queue, array, result| unsafe {
            sys::pk_array_reshape(queue, array, shape.as_ptr(), shape.len() as u32, sys::PK_COPY_IF_NEEDED, result)
        })
    }

    /// A view with the axes in reverse order.
    pub fn transpose(&self) -> Result<Self> {
        self.derive(|_, array, view| unsafe { sys::pk_array_transpose(array, ptr::null(), 0, view) })
    }

    /// A view whose axis `i` is `axes[i]`.
    pub fn permute(&self, axes: &[i32]) -> Result<Self> {
        self.derive(|_, array, view| unsafe { sys::pk_array_transpose(array, axes.as_ptr(), axes.len() as u32, view) })
    }

    /// A view in reverse order along `axis`.
    pub fn flip(&self, axis: i32) -> Result<Self> {
        self.derive(|_, array, view| unsafe { sys::pk_array_flip(array, &axis, 1, view) })
    }

    /// A view of `range` along `axis`.
    pub fn slice(&self, axis: i32, range: impl RangeBounds<usize>) -> Result<Self> {
        // The library would clip the range, and it reports an axis that the array lacks.
        let index = if axis < 0 { self.shape.len().wrapping_add_signed(axis as isize) } else { axis as usize };
        let range = self.shape.get(index).map_or(Ok(0..0), |&length| checked_range(range, length))?;
        self.derive(|_, array, view| unsafe {
            sys::pk_array_slice(array, axis, range.start as i64, range.end as i64, 1, view)
        })
    }

    /// This array and then `others`, joined along `axis`.
    pub fn concatenate(&self, others: &[&Self], axis: i32) -> Result<Self> {
        let arrays: Vec<_> = [self].iter().chain(others).map(|each| each.as_raw()).collect();
        self.derive(|queue, _, result| unsafe {
            sys::pk_array_concatenate(queue, arrays.as_ptr(), arrays.len() as u32, axis, result)
        })
    }

    /// Gathers along `axis`. It waits for the check of the indices.
    pub fn take(&self, indices: &Array<i64>, axis: i32) -> Result<Self> {
        self.derive(|queue, array, result| unsafe { sys::pk_array_take(queue, array, indices.as_raw(), axis, result) })
    }

    /// The elements, or the rows, at which `mask` holds. It waits for their count.
    pub fn select(&self, mask: &Array<bool>) -> Result<Self> {
        let index = sys::pk_index { kind: sys::PK_INDEX_ARRAY, array: mask.as_raw(), ..Default::default() };
        self.derive(|queue, array, result| unsafe { sys::pk_array_get(queue, array, &index, 1, result) })
    }

    /// The matrix product of the last two axes, with the others broadcast.
    pub fn matmul(&self, right: &Self) -> Result<Self> {
        self.derive(|queue, left, result| unsafe {
            sys::pk_array_matmul(queue, left, right.as_raw(), ptr::null_mut(), result)
        })
    }

    as_raw!(pk_array);
}
