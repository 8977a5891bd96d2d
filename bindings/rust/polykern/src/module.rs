use std::ffi::{CString, c_char};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error::{c_text, output, text};
use crate::handle::{Handle, as_raw};
use crate::{Buffer, Device, Error, LaunchConfig, Plain, Result, sys};

/// Compiled kernels, with their own `__device__` and `__constant__` variables.
#[derive(Debug)]
pub struct Module {
    handle: Handle<sys::pk_module_t>,
}

/// A `__global__` function. It keeps its module alive.
#[derive(Clone, Debug)]
pub struct Kernel {
    handle: Arc<Handle<sys::pk_kernel_t>>,
}

/// How to compile a [`Module`].
#[derive(Clone, Debug, Default)]
pub struct CompileOptions {
    flags: u32,
    include_dirs: Vec<PathBuf>,
    defines: Vec<String>,
    instantiations: Vec<String>,
    headers: Vec<(String, String)>,
}

impl CompileOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a folder for `#include` to search.
    pub fn include_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.include_dirs.push(folder.into());
        self
    }

    /// Adds a macro: `"NAME"` or `"NAME=VALUE"`.
    pub fn define(mut self, definition: impl Into<String>) -> Self {
        self.defines.push(definition.into());
        self
    }

    /// Adds a template kernel to build, such as `"tile<float, 16>"`.
    pub fn instantiate(mut self, name: impl Into<String>) -> Self {
        self.instantiations.push(name.into());
        self
    }

    /// Adds a header in memory, for `#include` to find by `name`.
    pub fn header(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.headers.push((name.into(), text.into()));
        self
    }

    /// Approximates float division, square root and the common functions.
    pub fn fast_math(self) -> Self {
        Self { flags: self.flags | sys::PK_COMPILE_FAST_MATH, ..self }
    }

    /// Adds line tables, and on the CPU checks of raw pointers.
    pub fn debug(self) -> Self {
        Self { flags: self.flags | sys::PK_COMPILE_DEBUG, ..self }
    }

    /// Calls `compile` with the options in their C form.
    fn compile(
        &self,
        compile: impl FnOnce(&sys::pk_compile_options, &mut sys::pk_module) -> sys::pk_status,
    ) -> Result<Module> {
        // A CString's bytes stay where they are when it moves.
        let mut kept = Vec::new();
        let mut keep = |bytes: &[u8]| -> Result<*const c_char> {
            kept.push(c_text(bytes, "a compile option")?);
            Ok(kept[kept.len() - 1].as_ptr())
        };
        let folders =
            self.include_dirs.iter().map(|each| keep(each.as_os_str().as_bytes())).collect::<Result<Vec<_>>>()?;
        let defines = self.defines.iter().map(|each| keep(each.as_bytes())).collect::<Result<Vec<_>>>()?;
        let names = self.instantiations.iter().map(|each| keep(each.as_bytes())).collect::<Result<Vec<_>>>()?;
        let header = |(name, text): &(String, String)| {
            Ok(sys::pk_source { name: keep(name.as_bytes())?, text: keep(text.as_bytes())? })
        };
        let headers = self.headers.iter().map(header).collect::<Result<Vec<_>>>()?;
        let options = sys::pk_compile_options {
            flags: self.flags.into(),
            include_dirs: folders.as_ptr(),
            include_dir_count: folders.len() as u64,
            defines: defines.as_ptr(),
            define_count: defines.len() as u64,
            instantiations: names.as_ptr(),
            instantiation_count: names.len() as u64,
            headers: headers.as_ptr(),
            header_count: headers.len() as u64,
            ..Default::default()
        };
        Ok(Module { handle: Handle::new(|module| compile(&options, module))? })
    }
}

fn c_path(path: &Path) -> Result<CString> {
    c_text(path.as_os_str().as_bytes(), "the path")
}

impl Module {
    /// Compiles CUDA-style C++, or takes the result from the cache.
    pub fn from_source(device: &Device, source: &str) -> Result<Self> {
        Self::from_source_with(device, source, &CompileOptions::new())
    }

    /// The same, with options.
    pub fn from_source_with(device: &Device, source: &str, options: &CompileOptions) -> Result<Self> {
        let source = c_text(source, "the source")?;
        options.compile(|options, module| unsafe {
            sys::pk_module_from_source(device.as_raw(), source.as_ptr(), options, module)
        })
    }

    /// Compiles a file, or takes the result from the cache.
    pub fn from_file(device: &Device, path: impl AsRef<Path>) -> Result<Self> {
        Self::from_file_with(device, path, &CompileOptions::new())
    }

    /// The same, with options.
    pub fn from_file_with(device: &Device, path: impl AsRef<Path>, options: &CompileOptions) -> Result<Self> {
        let path = c_path(path.as_ref())?;
        options.compile(|options, module| unsafe {
            sys::pk_module_from_file(device.as_raw(), path.as_ptr(), options, module)
        })
    }

    /// Loads a bundle's best image for the device. It needs no compiler.
    ///
    /// # Safety
    /// Polykern wrote the bundle. It holds machine code, which on the CPU is loaded into this process.
    pub unsafe fn from_bundle(device: &Device, bundle: &[u8]) -> Result<Self> {
        let (data, size) = (bundle.as_ptr().cast(), bundle.len() as u64);
        Ok(Self {
            handle: Handle::new(|module| unsafe { sys::pk_module_from_bundle(device.as_raw(), data, size, module) })?,
        })
    }

    /// A kernel by its name as written: `"saxpy"`, `"image::blur"` or `"tile<float, 16>"`.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let name = c_text(name, "the kernel's name")?;
        Ok(Kernel {
            handle: Handle::new(|kernel| unsafe { sys::pk_module_get_kernel(self.as_raw(), name.as_ptr(), kernel) })?
                .into(),
        })
    }

    /// A buffer over a `__device__` or `__constant__` variable.
    pub fn variable<T: Plain>(&self, name: &str) -> Result<Buffer<T>> {
        let name = c_text(name, "the variable's name")?;
        Buffer::adopt(Handle::new(|buffer| unsafe {
            sys::pk_module_get_variable(self.as_raw(), name.as_ptr(), buffer)
        })?)
    }

    /// The compiler's warnings, or an empty string.
    pub fn warnings(&self) -> Result<String> {
        let info = output(|info| unsafe { sys::pk_module_get_info(self.as_raw(), info) })?;
        Ok(unsafe { text(info.warnings) })
    }

    as_raw!(pk_module);
}

impl Kernel {
    /// A block size that keeps the device busy, and the fewest such blocks that fill it.
    pub fn suggest_size(&self, shared_size: u32) -> Result<LaunchConfig> {
        let (mut threads, mut blocks) = (0, 0);
        Error::check(unsafe { sys::pk_kernel_suggest_size(self.as_raw(), shared_size, &mut threads, &mut blocks) })?;
        Ok(LaunchConfig::new(blocks, threads).with_shared_size(shared_size))
    }

    as_raw!(pk_kernel);
}
