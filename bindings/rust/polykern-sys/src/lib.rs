//! Polykern's C interface, by its own names. The headers in `include/polykern` are its reference, and say what each
//! function asks of its caller. A struct's `Default` is zero, with `struct_size` set.
//!
//! The first call opens the library, since Cargo gives a crate no way to put a library's folder on the search path of
//! the programs that use it. See [`load`].
#![allow(non_camel_case_types, clippy::missing_safety_doc, clippy::too_many_arguments)]

use std::sync::OnceLock;

macro_rules! opaque {
    ($name:ident) => {
        #[repr(C)]
        pub struct $name {
            _private: [u8; 0],
            _marker: std::marker::PhantomData<(*mut u8, std::marker::PhantomPinned)>,
        }
    };
}

macro_rules! zeroed_by_default {
    ($name:ident $(, $size:ident)?) => {
        impl Default for $name {
            #[inline]
            fn default() -> Self {
                // SAFETY: every field is a number, a raw pointer or an optional function.
                Self { $($size: size_of::<Self>() as u64,)? ..unsafe { std::mem::zeroed() } }
            }
        }
    };
}

macro_rules! functions {
    ($(fn $name:ident($($parameter:ident: $type:ty),*) $(-> $result:ty)?;)*) => {
        pub(crate) struct Table {
            $($name: unsafe extern "C" fn($($type),*) $(-> $result)?,)*
        }

        impl Table {
            pub(crate) fn of(library: &crate::library::Library) -> Result<Self, String> {
                // SAFETY: the types are those of the headers, which hold for every library of this soname.
                Ok(Self { $($name: unsafe { library.function(stringify!($name))? },)* })
            }
        }

        $(
            #[inline]
            pub unsafe fn $name($($parameter: $type),*) $(-> $result)? {
                unsafe { (crate::table().$name)($($parameter),*) }
            }
        )*
    };
}

#[rustfmt::skip]
mod generated;
mod library;

pub use generated::*;

#[inline]
fn loaded() -> Result<&'static Table, &'static str> {
    static TABLE: OnceLock<Result<Table, String>> = OnceLock::new();
    TABLE.get_or_init(|| Table::of(&library::Library::open()?)).as_ref().map_err(String::as_str)
}

#[inline]
fn table() -> &'static Table {
    loaded().unwrap_or_else(|problem| panic!("{problem}"))
}

/// Opens the library, or says why it can't be opened. Every other function here panics with that text.
///
/// It takes the one that the process has loaded already; else the one in `POLYKERN_LIB_DIR`, where that is set; else
/// the one that the build found; else the system's.
pub fn load() -> Result<(), &'static str> {
    loaded().map(|_| ())
}
