use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

const SONAME: &str = env!("POLYKERN_SONAME");
const RTLD_NOW: c_int = 2;
const RTLD_NOLOAD: c_int = 4;

unsafe extern "C" {
    fn dlopen(path: *const c_char, flags: c_int) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void;
    fn dlerror() -> *const c_char;
}

/// It is never closed.
pub struct Library(*mut c_void);

/// What `call` gives for `text`, or the loader's reason for a null.
fn ask_loader(text: &[u8], call: impl FnOnce(*const c_char) -> *mut c_void) -> Result<*mut c_void, String> {
    let text = CString::new(text).map_err(|error| error.to_string())?;
    let found = call(text.as_ptr());
    if !found.is_null() {
        return Ok(found);
    }
    // SAFETY: the text is this thread's own, and is copied before its next call of the loader.
    Err(unsafe { dlerror().as_ref().map(|reason| CStr::from_ptr(reason).to_string_lossy().into()) }.unwrap_or_default())
}

impl Library {
    fn open_in(folder: impl AsRef<Path>, flags: c_int) -> Result<Self, String> {
        let path = folder.as_ref().join(SONAME);
        // SAFETY: loading Polykern starts nothing.
        ask_loader(path.as_os_str().as_bytes(), |path| unsafe { dlopen(path, RTLD_NOW | flags) }).map(Self)
    }

    pub fn open() -> Result<Self, String> {
        let built = Path::new(env!("POLYKERN_BUILD_LIB_DIR"));
        Self::open_in("", RTLD_NOLOAD)
            .or_else(|_| match std::env::var_os("POLYKERN_LIB_DIR").filter(|folder| !folder.is_empty()) {
                Some(chosen) => Self::open_in(chosen, 0),
                None if built.join(SONAME).exists() => Self::open_in(built, 0),
                None => Self::open_in("", 0),
            })
            .map_err(|reason| {
                format!("{reason}; install Polykern, or set POLYKERN_LIB_DIR to the folder that holds {SONAME}")
            })
    }

    /// # Safety
    /// `F` is the type of a pointer to that function.
    pub unsafe fn function<F>(&self, name: &str) -> Result<F, String> {
        let address = ask_loader(name.as_bytes(), |name| unsafe { dlsym(self.0, name) })
            .map_err(|reason| format!("{reason}; install Polykern {} or later", env!("CARGO_PKG_VERSION")))?;
        Ok(unsafe { std::mem::transmute_copy(&address) })
    }
}
