use std::ffi::{CStr, CString, c_char};
use std::fmt;

use crate::sys;

/// What the fallible functions of this crate return.
pub type Result<T> = std::result::Result<T, Error>;

macro_rules! error_kinds {
    ($($kind:ident = $code:ident: $meaning:literal,)*) => {
        /// The cause of an [`Error`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum ErrorKind {
            $(#[doc = $meaning] $kind,)*
        }

        fn kind_of(code: sys::pk_code) -> ErrorKind {
            match code {
                $(sys::$code => ErrorKind::$kind,)*
                _ => ErrorKind::Internal,
            }
        }
    };
}

error_kinds! {
    InvalidArgument = PK_ERROR_INVALID_ARGUMENT: "An argument or a shape that does not fit.",
    InvalidHandle = PK_ERROR_INVALID_HANDLE: "A raw handle that is null, released or of another kind.",
    InvalidType = PK_ERROR_INVALID_TYPE: "A type that does not suit the operation or the kernel's parameter.",
    OutOfRange = PK_ERROR_OUT_OF_RANGE: "Past a buffer's end or a limit.",
    OutOfMemory = PK_ERROR_OUT_OF_MEMORY: "The device or the host has too little memory.",
    NotFound = PK_ERROR_NOT_FOUND: "No such file, kernel or variable.",
    Unavailable = PK_ERROR_UNAVAILABLE: "The library, a backend, a device or the compiler can't run here.",
    Unsupported = PK_ERROR_UNSUPPORTED: "The device lacks a feature.",
    Compile = PK_ERROR_COMPILE: "The source has errors, which the message lists.",
    InvalidImage = PK_ERROR_INVALID_IMAGE: "A damaged bundle, or one for another device.",
    KernelFault = PK_ERROR_KERNEL_FAULT: "A failed assertion, trap or slice check. The device is still usable.",
    DeviceLost = PK_ERROR_DEVICE_LOST: "The device can't be used any more.",
    Timeout = PK_ERROR_TIMEOUT: "The work is not done yet, and goes on.",
    Linalg = PK_ERROR_LINALG: "A matrix that is singular, not positive definite or not finite.",
    Driver = PK_ERROR_DRIVER: "The driver failed.",
    Internal = PK_ERROR_INTERNAL: "A fault in Polykern, or a cause that this crate does not know.",
}

/// A failure. It displays as a message that names the object, the cause and the way out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    /// The cause.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The result for what a function of [`sys`] returned.
    #[inline]
    pub fn check(status: sys::pk_status) -> Result<()> {
        if status == sys::PK_OK { Ok(()) } else { Err(failure(status)) }
    }
}

#[cold]
fn failure(status: sys::pk_status) -> Error {
    // SAFETY: a status is a number that the library looks up, and the text lives until this thread asks again.
    unsafe { Error::new(kind_of(sys::pk_status_code(status)), text(sys::pk_status_message(status))) }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Comes before any call that needs no object of the library's.
pub(crate) fn load() -> Result<()> {
    sys::load().map_err(|problem| Error::new(ErrorKind::Unavailable, problem))
}

/// What `call` writes to the output that it is given.
pub(crate) fn output<T: Default>(call: impl FnOnce(&mut T) -> sys::pk_status) -> Result<T> {
    let mut result = T::default();
    Error::check(call(&mut result))?;
    Ok(result)
}

/// # Safety
/// `pointer` is a C string.
pub(crate) unsafe fn text(pointer: *const c_char) -> String {
    unsafe { CStr::from_ptr(pointer) }.to_string_lossy().into_owned()
}

pub(crate) fn c_text(bytes: impl Into<Vec<u8>>, what: &str) -> Result<CString> {
    CString::new(bytes).map_err(|error| {
        Error::new(ErrorKind::InvalidArgument, format!("{what} has a zero byte at {}; remove it", error.nul_position()))
    })
}
