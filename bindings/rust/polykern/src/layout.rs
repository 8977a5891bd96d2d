//! The library sees only the bytes of a struct, so its Rust type is matched here with the kernel's, field by field.

use std::ffi::CStr;

use crate::error::{output, text};
use crate::{Argument, Error, ErrorKind, Kernel, Result, sys};

/// Declares a `#[repr(C)]` struct that is [`Plain`](crate::Plain). A launch checks that the kernel's struct has fields
/// of the same names and types, in the same places. Padding does not compile: fill each gap with a field whose name
/// starts with `_`, which the kernel's struct need not have.
///
/// ```
/// polykern::plain! {
///     #[derive(Clone, Copy, Debug)]
///     pub struct Range { pub low: f32, pub high: f32 }
/// }
/// ```
#[macro_export]
macro_rules! plain {
    ($(#[$meta:meta])* $access:vis struct $name:ident {
        $($(#[$field_meta:meta])* $field_access:vis $field:ident: $type:ty),+ $(,)?
    }) => {
        $(#[$meta])*
        #[repr(C)]
        $access struct $name { $($(#[$field_meta])* $field_access $field: $type),+ }

        const _: () = assert!(
            ::core::mem::size_of::<$name>() == 0 $(+ ::core::mem::size_of::<$type>())+,
            "the struct has padding; fill each gap with a field whose name starts with `_`"
        );

        // SAFETY: its fields are `Plain`, and it has no padding.
        unsafe impl $crate::Plain for $name {
            const LAYOUT: $crate::Layout = $crate::Layout {
                size: ::core::mem::size_of::<Self>(),
                parts: $crate::Parts::Fields(&[$((
                    stringify!($field),
                    ::core::mem::offset_of!($name, $field),
                    <$type as $crate::Plain>::LAYOUT,
                )),+]),
            };
        }
    };
}

#[doc(hidden)]
pub struct Layout {
    pub size: usize,
    pub parts: Parts,
}

#[doc(hidden)]
pub enum Parts {
    /// An `unsafe impl` answers for its layout itself.
    Unstated,
    /// Of a `PK_VALUE_*` kind.
    Number(u32),
    Address,
    Elements(&'static Layout),
    /// Names, offsets and layouts.
    Fields(&'static [(&'static str, usize, Layout)]),
}

/// # Safety
/// Here and below, a type is a live kernel's.
unsafe fn fields_of(kernel_type: &sys::pk_type) -> impl Iterator<Item = &sys::pk_field> {
    (0..kernel_type.field_count as usize).map(|index| unsafe { &*kernel_type.fields.add(index) })
}

/// Where a value differs from the kernel's type, as a path such as `.low`, and how.
type Match = std::result::Result<(), (String, String)>;

impl Layout {
    pub(crate) const fn of<T>(parts: Parts) -> Self {
        Self { size: size_of::<T>(), parts }
    }

    pub(crate) const fn number(kind: u32, size: usize) -> Self {
        const PART: Parts = Parts::Number(sys::PK_VALUE_FLOAT);
        let parts = match (kind, size) {
            (sys::PK_VALUE_COMPLEX, 8) => Parts::Elements(&Self { size: 4, parts: PART }),
            (sys::PK_VALUE_COMPLEX, _) => Parts::Elements(&Self { size: 8, parts: PART }),
            _ => Parts::Number(kind),
        };
        Self { size, parts }
    }

    /// The library checks the lanes of all other buffers.
    pub(crate) const fn has_fields(&self) -> bool {
        match self.parts {
            Parts::Elements(element) => element.has_fields(),
            Parts::Fields(_) => true,
            _ => false,
        }
    }

    unsafe fn matches(&self, wanted: &sys::pk_type) -> Match {
        let differs = |how: &str| Err((String::new(), format!("({}) got {how}", unsafe { text(wanted.name) })));
        if wanted.kind == sys::PK_TYPE_OPAQUE {
            return Ok(());
        }
        if self.size as u64 != wanted.size {
            return differs(&format!("{} bytes for its {}", self.size, wanted.size));
        }
        let is_same = match self.parts {
            Parts::Unstated => true,
            Parts::Number(kind) => unsafe { is_number_of(kind, wanted) },
            Parts::Address if wanted.kind == sys::PK_TYPE_STRUCT => return unsafe { self.fills(wanted) },
            Parts::Address => matches!(wanted.kind, sys::PK_TYPE_POINTER | sys::PK_TYPE_UINT),
            Parts::Elements(element) => return unsafe { element.fills(wanted) },
            Parts::Fields(fields) => return unsafe { fields_match(fields, wanted) },
        };
        if is_same { Ok(()) } else { differs("a value of another type") }
    }

    /// Whether an array of these has the meaning of `wanted`, whose size it has. `u8` stands for any bytes.
    unsafe fn fills(&self, wanted: &sys::pk_type) -> Match {
        match (&self.parts, wanted.kind) {
            (Parts::Number(sys::PK_VALUE_UINT), sys::PK_TYPE_ARRAY..) if self.size == 1 => Ok(()),
            (Parts::Number(sys::PK_VALUE_UINT) | Parts::Address, sys::PK_TYPE_SLICE) if self.size == 8 => Ok(()),
            (Parts::Elements(element), _) => unsafe { element.fills(wanted) },
            (Parts::Fields(_) | Parts::Unstated, _) if self.size as u64 == wanted.size => unsafe {
                self.matches(wanted)
            },
            (_, sys::PK_TYPE_ARRAY) => unsafe { self.fills(&*wanted.element) },
            (_, sys::PK_TYPE_STRUCT) => unsafe {
                fields_of(wanted).try_for_each(|field| in_field(field, |each| self.fills(each)))
            },
            _ => unsafe { self.matches(wanted) },
        }
    }
}

unsafe fn is_number_of(kind: u32, wanted: &sys::pk_type) -> bool {
    // Whether a plain char has a sign depends on the platform. Rust has no `Plain` bool, nor a 16-bit float.
    let is_char = unsafe { CStr::from_ptr(wanted.name) } == c"char";
    match (kind, wanted.kind) {
        (sys::PK_VALUE_INT, sys::PK_TYPE_INT) | (sys::PK_VALUE_FLOAT, sys::PK_TYPE_FLOAT) => true,
        (sys::PK_VALUE_UINT, sys::PK_TYPE_UINT | sys::PK_TYPE_BOOL | sys::PK_TYPE_POINTER) => true,
        (sys::PK_VALUE_UINT, sys::PK_TYPE_FLOAT | sys::PK_TYPE_BFLOAT) => wanted.size == 2,
        _ => is_char,
    }
}

unsafe fn in_field(field: &sys::pk_field, check: impl FnOnce(&sys::pk_type) -> Match) -> Match {
    let found = match field.bit_width {
        0 => check(unsafe { &*field.r#type }),
        _ => Err((String::new(), "is a bit-field, which Rust lacks".into())),
    };
    found.map_err(|(path, how)| (format!(".{}{path}", unsafe { text(field.name) }), how))
}

unsafe fn fields_match(fields: &[(&str, usize, Layout)], wanted: &sys::pk_type) -> Match {
    let is_named = |name: &str, field: &sys::pk_field| {
        unsafe { CStr::from_ptr(field.name) }.to_bytes() == name.trim_start_matches("r#").as_bytes()
    };
    let mut count = 0;
    for (name, offset, layout) in fields {
        match unsafe { fields_of(wanted) }.find(|field| is_named(name, field)) {
            Some(field) if field.offset != *offset as u64 => {
                return Err((format!(".{name}"), format!("is at byte {}, but at {offset} in Rust", field.offset)));
            }
            Some(field) => unsafe { in_field(field, |each| layout.matches(each)) }?,
            None if name.starts_with('_') => continue,
            None => return Err((String::new(), format!("has no field `{name}`"))),
        }
        count += 1;
    }
    let needed = if wanted.kind == sys::PK_TYPE_UNION { 1 } else { wanted.field_count };
    if count == needed { Ok(()) } else { Err((String::new(), format!("takes {needed} fields, but got {count}"))) }
}

/// What an argument holds that the library can't check.
pub enum Contents {
    Checked,
    Value(&'static Layout),
    Elements(&'static Layout),
}

#[inline]
pub(crate) fn check_layouts<const N: usize>(kernel: &Kernel, arguments: [&dyn Argument; N]) -> Result<()> {
    let contents = arguments.map(|each| each.contents());
    if contents.iter().all(|each| matches!(each, Contents::Checked)) { Ok(()) } else { check_all(kernel, &contents) }
}

fn check_all(kernel: &Kernel, contents: &[Contents]) -> Result<()> {
    let info = output(|info| unsafe { sys::pk_kernel_get_info(kernel.as_raw(), info) })?;
    for (index, each) in contents.iter().take(info.parameter_count as usize).enumerate() {
        // SAFETY: the description lives as long as the kernel.
        unsafe {
            let parameter = &*info.parameters.add(index);
            let wanted = &*parameter.r#type;
            let found = match (each, wanted.element.as_ref()) {
                (Contents::Value(layout), _) => layout.matches(wanted),
                (Contents::Elements(layout), Some(element)) if element.kind >= sys::PK_TYPE_ARRAY => {
                    layout.fills(element)
                }
                _ => Ok(()),
            };
            if let Err((path, how)) = found {
                let (kernel, name) = (text(info.name), text(parameter.name));
                let advice = "give the Rust type the kernel's names and types, or pass its bytes as [u8; N]";
                return Err(Error::new(ErrorKind::InvalidType, format!("{kernel}: `{name}{path}` {how}; {advice}")));
            }
        }
    }
    Ok(())
}
