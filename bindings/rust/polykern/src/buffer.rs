use std::marker::PhantomData;
use std::ops::{Bound, Range, RangeBounds};
use std::ptr;

use crate::error::output;
use crate::handle::{Handle, as_raw};
use crate::{Address, Error, ErrorKind, Plain, Queue, Result, sys};

/// Elements in a device's memory, for kernels to take as a pointer or a `pk::slice`.
#[derive(Debug)]
pub struct Buffer<T: Plain> {
    handle: Handle<sys::pk_buffer_t>,
    /// The same memory with its type, which a launch checks.
    pub(crate) typed: Handle<sys::pk_array_t>,
    len: usize,
    element: PhantomData<T>,
}

pub(crate) fn checked_range(range: impl RangeBounds<usize>, len: usize) -> Result<Range<usize>> {
    let start = match range.start_bound() {
        Bound::Included(&start) => start,
        Bound::Excluded(&start) => start.saturating_add(1),
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound() {
        Bound::Included(&end) => end.saturating_add(1),
        Bound::Excluded(&end) => end,
        Bound::Unbounded => len,
    };
    if start > end || end > len {
        return Err(Error::new(ErrorKind::OutOfRange, format!("the range {start}..{end} is not within 0..{len}")));
    }
    Ok(start..end)
}

/// A vector of `len` elements, which `read` writes.
///
/// # Safety
/// Where `read` succeeds, it has written them all.
pub(crate) unsafe fn read_vec<T: Plain>(len: usize, read: impl FnOnce(*mut T) -> sys::pk_status) -> Result<Vec<T>> {
    let mut values = Vec::new();
    values
        .try_reserve_exact(len)
        .map_err(|_| Error::new(ErrorKind::OutOfMemory, format!("the host has no room for {len} elements")))?;
    Error::check(read(values.as_mut_ptr()))?;
    unsafe { values.set_len(len) };
    Ok(values)
}

impl<T: Plain> Buffer<T> {
    const ELEMENT_SIZE: u64 = {
        assert!(size_of::<T>() != 0, "a buffer's elements need a size");
        size_of::<T>() as u64
    };

    pub(crate) fn adopt(handle: Handle<sys::pk_buffer_t>) -> Result<Self> {
        let size = output(|info| unsafe { sys::pk_buffer_get_info(handle.raw(), info) })?.size;
        if size % Self::ELEMENT_SIZE != 0 {
            let name = std::any::type_name::<T>();
            return Err(Error::new(ErrorKind::InvalidType, format!("{size} bytes are no whole number of {name}")));
        }
        let (dtype, lane_size) = T::LANE;
        let lanes = size as i64 / lane_size as i64;
        let typed =
            Handle::new(|array| unsafe { sys::pk_array_wrap(handle.raw(), 0, dtype, &lanes, ptr::null(), 1, array) })?;
        Ok(Self { handle, typed, len: (size / Self::ELEMENT_SIZE) as usize, element: PhantomData })
    }

    /// A buffer of `len` elements that are whatever the memory last held.
    pub fn new(queue: &Queue, len: usize) -> Result<Self> {
        let (device, size) = (queue.device()?, (len as u64).saturating_mul(Self::ELEMENT_SIZE));
        Self::adopt(Handle::new(|buffer| unsafe {
            sys::pk_buffer_create(device.as_raw(), sys::PK_MEMORY_DEVICE, size, buffer)
        })?)
    }

    /// A buffer of `len` elements whose bytes are zero.
    pub fn zeroed(queue: &Queue, len: usize) -> Result<Self> {
        let buffer = Self::new(queue, len)?;
        buffer.fill_bytes(queue, &0u8)?;
        Ok(buffer)
    }

    /// A copy of `values`.
    pub fn from_slice(queue: &Queue, values: &[T]) -> Result<Self> {
        let buffer = Self::new(queue, values.len())?;
        buffer.write(queue, values)?;
        Ok(buffer)
    }

    /// How many elements it has.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub(crate) fn size(&self) -> u64 {
        self.len as u64 * Self::ELEMENT_SIZE
    }

    pub(crate) fn require_len(&self, other: usize) -> Result<()> {
        if other == self.len {
            return Ok(());
        }
        let message = format!("the buffer has {} elements and the other side {other}; copy a `slice`", self.len);
        Err(Error::new(ErrorKind::InvalidArgument, message))
    }

    /// A buffer for part of the same memory, which it keeps alive.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Self> {
        let range = checked_range(range, self.len)?;
        let [offset, size] = [range.start, range.len()].map(|count| count as u64 * Self::ELEMENT_SIZE);
        Self::adopt(Handle::new(|part| unsafe { sys::pk_buffer_subrange(self.as_raw(), offset, size, part) })?)
    }

    /// Copies from `values`, which are as many, after the work already on `queue`.
    pub fn write(&self, queue: &Queue, values: &[T]) -> Result<()> {
        self.require_len(values.len())?;
        Error::check(unsafe {
            sys::pk_buffer_write(queue.as_raw(), self.as_raw(), 0, values.as_ptr().cast(), self.size())
        })
    }

    /// Copies to `values`, which are as many, and waits as [`Queue::wait`] does.
    pub fn read(&self, queue: &Queue, values: &mut [T]) -> Result<()> {
        self.require_len(values.len())?;
        Error::check(unsafe {
            sys::pk_buffer_read(queue.as_raw(), self.as_raw(), 0, values.as_mut_ptr().cast(), self.size())
        })
    }

    /// The same, to a new vector.
    pub fn to_vec(&self, queue: &Queue) -> Result<Vec<T>> {
        unsafe {
            read_vec(self.len, |host: *mut T| {
                sys::pk_buffer_read(queue.as_raw(), self.as_raw(), 0, host.cast(), self.size())
            })
        }
    }

    /// Copies from `source`, which has as many elements. The two may overlap, or be of different devices.
    pub fn copy_from(&self, queue: &Queue, source: &Self) -> Result<()> {
        self.require_len(source.len)?;
        Error::check(unsafe { sys::pk_buffer_copy(queue.as_raw(), self.as_raw(), 0, source.as_raw(), 0, self.size()) })
    }

    /// Sets each element to `value`, which has 1, 2, 4, 8 or 16 bytes.
    pub fn fill(&self, queue: &Queue, value: T) -> Result<()> {
        self.fill_bytes(queue, &value)
    }

    fn fill_bytes<P: Plain>(&self, queue: &Queue, pattern: &P) -> Result<()> {
        let (pattern, size) = (ptr::from_ref(pattern).cast(), size_of::<P>() as u32);
        Error::check(unsafe { sys::pk_buffer_fill(queue.as_raw(), self.as_raw(), 0, self.size(), pattern, size) })
    }

    /// The pointer that kernels see, for a struct's field. It does not keep the buffer alive or order its use.
    pub fn address(&self) -> Result<Address> {
        output(|address| unsafe { sys::pk_buffer_get_address(self.as_raw(), address) }).map(Address)
    }

    as_raw!(pk_buffer);
}
