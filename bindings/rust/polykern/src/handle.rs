use crate::{Error, Result, sys};

pub(crate) trait Object {
    const RELEASE: unsafe fn(*mut Self) -> sys::pk_status;
}

macro_rules! objects {
    ($($object:ident: $release:ident,)*) => {
        $(impl Object for sys::$object {
            const RELEASE: unsafe fn(*mut Self) -> sys::pk_status = sys::$release;
        })*
    };
}

objects! {
    pk_array_t: pk_array_release,
    pk_buffer_t: pk_buffer_release,
    pk_device_t: pk_device_release,
    pk_event_t: pk_event_release,
    pk_graph_t: pk_graph_release,
    pk_kernel_t: pk_kernel_release,
    pk_module_t: pk_module_release,
    pk_queue_t: pk_queue_release,
}

/// Owns a handle. The library checks each handle that it gets, so the calls in this crate need only see to their other
/// pointers, which are borrowed for the call from values of the stated size.
pub(crate) struct Handle<T: Object>(*mut T);

// SAFETY: every function of the library, a release included, is safe from any thread.
unsafe impl<T: Object> Send for Handle<T> {}
unsafe impl<T: Object> Sync for Handle<T> {}

impl<T: Object> Handle<T> {
    /// The handle that `call` writes to the output that it is given.
    pub fn new(call: impl FnOnce(&mut *mut T) -> sys::pk_status) -> Result<Self> {
        let mut raw = std::ptr::null_mut();
        Error::check(call(&mut raw))?;
        Ok(Self(raw))
    }

    #[inline]
    pub fn raw(&self) -> *mut T {
        self.0
    }
}

impl<T: Object> Drop for Handle<T> {
    fn drop(&mut self) {
        unsafe { T::RELEASE(self.0) };
    }
}

impl<T: Object> std::fmt::Debug for Handle<T> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{:p}", self.0)
    }
}

/// Gives a type `as_raw`, from its field `handle`.
macro_rules! as_raw {
    ($raw:ident) => {
        /// The handle, for the functions of [`sys`](crate::sys). It stays this object's own.
        #[inline]
        pub fn as_raw(&self) -> crate::sys::$raw {
            self.handle.raw()
        }
    };
}
pub(crate) use as_raw;
