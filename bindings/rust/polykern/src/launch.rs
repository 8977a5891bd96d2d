use std::ptr;

use crate::element::sealed::Typed;
use crate::layout::{Contents, check_layouts};
use crate::{Array, Buffer, Element, Error, Kernel, Layout, Parts, Plain, Queue, Result, sys};

/// The size of a grid or a block: `u32`, `[u32; 2]` or `[u32; 3]`.
pub trait Extents {
    /// Along x, y and z.
    fn extents(self) -> [u32; 3];
}

impl Extents for u32 {
    #[inline]
    fn extents(self) -> [u32; 3] {
        [self, 1, 1]
    }
}

impl Extents for [u32; 2] {
    #[inline]
    fn extents(self) -> [u32; 3] {
        [self[0], self[1], 1]
    }
}

impl Extents for [u32; 3] {
    #[inline]
    fn extents(self) -> [u32; 3] {
        self
    }
}

/// The threads that a kernel runs on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LaunchConfig {
    /// In blocks. A zero makes the launch do nothing.
    pub grid: [u32; 3],
    /// In threads.
    pub block: [u32; 3],
    /// The bytes of dynamic shared memory for each block.
    pub shared_size: u32,
}

impl LaunchConfig {
    /// `grid` blocks of `block` threads.
    #[inline]
    pub fn new(grid: impl Extents, block: impl Extents) -> Self {
        Self { grid: grid.extents(), block: block.extents(), shared_size: 0 }
    }

    /// With so many bytes of dynamic shared memory.
    #[inline]
    pub fn with_shared_size(self, shared_size: u32) -> Self {
        Self { shared_size, ..self }
    }

    #[inline]
    pub(crate) fn raw(self) -> sys::pk_launch_config {
        sys::pk_launch_config {
            grid: self.grid,
            block: self.block,
            dynamic_shared_size: self.shared_size,
            ..Default::default()
        }
    }
}

/// A pointer as kernels see it. The default is null.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct Address(pub u64);

// It goes to a pointer as its 8 bytes.
unsafe impl Plain for Address {
    const LANE: (sys::pk_dtype, usize) = u64::LANE;
    const LAYOUT: Layout = Layout::of::<Self>(Parts::Address);
}

pub(crate) mod sealed {
    use crate::layout::Contents;
    use crate::sys;

    /// Both forms borrow from `self`. The second counts where the first is `PK_VALUE_NONE`.
    pub trait Passed {
        fn value(&self) -> sys::pk_value;

        #[inline]
        fn bytes(&self) -> sys::pk_arg {
            sys::pk_arg::default()
        }

        #[inline]
        fn contents(&self) -> Contents {
            Contents::Checked
        }
    }
}

/// What a kernel takes.
///
/// - A number or a `bool` becomes its parameter's type, which must hold it.
/// - A [`Buffer`], or a contiguous [`Array`], goes to a pointer or a `pk::slice` of its element type.
/// - Any other [`Plain`] value goes to a parameter of its layout: a [`plain!`](crate::plain) struct to one with its
///   fields, an array to a struct or a vector of such elements, and an [`Address`] to a pointer.
pub trait Argument: sealed::Passed {}

impl<T: sealed::Passed> Argument for T {}

#[inline]
pub(crate) fn array_value(array: sys::pk_array) -> sys::pk_value {
    sys::pk_value { kind: sys::PK_VALUE_ARRAY, array, ..Default::default() }
}

impl<T: Plain> sealed::Passed for T {
    #[inline]
    fn value(&self) -> sys::pk_value {
        self.number()
    }

    #[inline]
    fn bytes(&self) -> sys::pk_arg {
        let value = ptr::from_ref(self).expose_provenance() as u64;
        sys::pk_arg { kind: sys::PK_ARG_BYTES, value, size: size_of::<T>() as u64, ..Default::default() }
    }

    #[inline]
    fn contents(&self) -> Contents {
        if self.number().kind == sys::PK_VALUE_NONE { Contents::Value(const { &T::LAYOUT }) } else { Contents::Checked }
    }
}

impl sealed::Passed for bool {
    #[inline]
    fn value(&self) -> sys::pk_value {
        self.to_value()
    }
}

impl<T: Plain> sealed::Passed for Buffer<T> {
    #[inline]
    fn value(&self) -> sys::pk_value {
        array_value(self.typed.raw())
    }

    #[inline]
    fn contents(&self) -> Contents {
        if const { T::LAYOUT.has_fields() } { Contents::Elements(const { &T::LAYOUT }) } else { Contents::Checked }
    }
}

impl<T: Element> sealed::Passed for Array<T> {
    #[inline]
    fn value(&self) -> sys::pk_value {
        array_value(self.as_raw())
    }
}

impl Queue {
    /// Checks the arguments against the kernel's signature, and enqueues it. They may be dropped at once.
    ///
    /// # Safety
    /// A kernel is C++, and on the CPU it runs in this process. With these arguments and threads it must have no
    /// undefined behaviour: its raw pointers stay within their buffers, and its threads don't race. `pk::slice` checks
    /// its indices. The memory behind an [`Address`] stays alive until the work is done.
    #[inline]
    pub unsafe fn launch<const N: usize>(
        &self,
        kernel: &Kernel,
        config: LaunchConfig,
        arguments: [&dyn Argument; N],
    ) -> Result<()> {
        check_layouts(kernel, arguments)?;
        let (values, bytes) = (arguments.map(|each| each.value()), arguments.map(|each| each.bytes()));
        Error::check(unsafe {
            sys::pk_launch_values(
                self.as_raw(),
                kernel.as_raw(),
                &config.raw(),
                values.as_ptr(),
                bytes.as_ptr(),
                N as u32,
            )
        })
    }
}
