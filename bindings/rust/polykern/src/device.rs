use std::ffi::c_char;
use std::ptr;

use crate::error::{c_text, load, output, text};
use crate::handle::{Handle, as_raw};
use crate::{Error, Result, sys};

/// A GPU, or the CPU. All that are opened for one device share their buffers and modules.
#[derive(Debug)]
pub struct Device {
    pub(crate) handle: Handle<sys::pk_device_t>,
}

/// What a device is, and its limits. Sizes are in bytes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// Such as `cuda`.
    pub backend: String,
    /// Its place within the backend.
    pub index: u32,
    /// The product's name.
    pub name: String,
    /// The driver's name and version.
    pub driver: String,
    /// One of `sys::PK_DEVICE_*`.
    pub kind: u32,
    /// Bits of `sys::PK_FEATURE_*`.
    pub features: u64,
    /// Of the whole device.
    pub memory_size: u64,
    /// Multiprocessors or cores; 0 where the driver does not say.
    pub compute_units: u32,
    /// The most threads in a block.
    pub max_block_threads: u32,
    /// The largest block, along each axis.
    pub max_block: [u32; 3],
    /// The largest grid, along each axis.
    pub max_grid: [u32; 3],
    /// A block's static and dynamic shared memory together.
    pub max_shared_size: u32,
}

/// Whether a backend can run here.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BackendInfo {
    /// Such as `cuda`.
    pub name: String,
    /// How many devices it has.
    pub device_count: u32,
    /// Why it can't run.
    pub problem: Option<String>,
    /// What to do about that.
    pub remedy: Option<String>,
}

/// Every backend, usable or not. It starts their drivers.
pub fn backends() -> Result<Vec<BackendInfo>> {
    load()?;
    let describe = |index| {
        let info = output(|info| unsafe { sys::pk_backend_get_info(index, info) })?;
        let optional = |pointer: *const c_char| (!pointer.is_null()).then(|| unsafe { text(pointer) });
        Ok(BackendInfo {
            name: unsafe { text(info.name) },
            device_count: info.device_count,
            problem: optional(info.problem),
            remedy: optional(info.remedy),
        })
    };
    (0..output(|count| unsafe { sys::pk_backend_get_count(count) })?).map(describe).collect()
}

impl Device {
    /// The device that `POLYKERN_BACKEND` names; without that the best GPU, else the CPU.
    pub fn new() -> Result<Self> {
        load()?;
        Ok(Self { handle: Handle::new(|device| unsafe { sys::pk_device_open(ptr::null(), device) })? })
    }

    /// The first device that can run of `NAME[:INDEX][,NAME...]`, such as `"cuda:1"` or `"vulkan,cpu"`.
    pub fn open(selector: &str) -> Result<Self> {
        load()?;
        let selector = c_text(selector, "the selector")?;
        Ok(Self { handle: Handle::new(|device| unsafe { sys::pk_device_open(selector.as_ptr(), device) })? })
    }

    /// What it is, and its limits.
    pub fn info(&self) -> Result<DeviceInfo> {
        let info = output(|info| unsafe { sys::pk_device_get_info(self.as_raw(), info) })?;
        let [backend, name, driver] = [info.backend, info.name, info.driver].map(|pointer| unsafe { text(pointer) });
        Ok(DeviceInfo {
            backend,
            index: info.index,
            name,
            driver,
            kind: info.kind,
            features: info.features,
            memory_size: info.memory_size,
            compute_units: info.compute_units,
            max_block_threads: info.max_block_threads,
            max_block: info.max_block,
            max_grid: info.max_grid,
            max_shared_size: info.max_shared_size,
        })
    }

    /// Waits for each of its queues, dropped ones included.
    pub fn wait(&self) -> Result<()> {
        Error::check(unsafe { sys::pk_device_wait(self.as_raw()) })
    }

    /// The bytes that live buffers and arrays hold.
    pub fn used_size(&self) -> Result<u64> {
        Ok(output(|info| unsafe { sys::pk_device_get_pool_info(self.as_raw(), info) })?.used_size)
    }

    /// Gives the memory that is kept for reuse back to the driver.
    pub fn trim_pool(&self) -> Result<()> {
        Error::check(unsafe { sys::pk_device_trim_pool(self.as_raw()) })
    }

    as_raw!(pk_device);
}
