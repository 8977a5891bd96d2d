//! Kernels in CUDA-style C++, and arrays, on CUDA, HIP, Level Zero, Vulkan or the CPU.
//!
//! Open a [`Device`] and make a [`Queue`]. Then compile a [`Module`] and [`launch`](Queue::launch) its kernels on
//! [`Buffer`]s, or compute with [`Array`]s.
//!
//! Every object is `Send` and `Sync`, and may be dropped in any order, also while its work is in flight. No reference to
//! a device's memory is ever handed out, so writes take `&self`, and the library orders them between queues. Only what
//! runs your own C++ or machine code is `unsafe`.
#![warn(missing_docs)]

mod array;
mod buffer;
mod device;
mod element;
mod elementwise;
mod error;
pub mod fft;
mod graph;
mod handle;
mod launch;
mod layout;
pub mod linalg;
mod module;
mod product;
mod queue;
mod random;
mod reduce;

pub use array::Array;
pub use buffer::Buffer;
pub use device::{BackendInfo, Device, DeviceInfo, backends};
pub use element::{Complex, Element, Float, Plain};
pub use elementwise::Operand;
pub use error::{Error, ErrorKind, Result};
pub use graph::{Graph, Step};
pub use launch::{Address, Argument, Extents, LaunchConfig};
#[doc(hidden)]
pub use layout::{Layout, Parts};
pub use module::{CompileOptions, Kernel, Module};
pub use polykern_sys as sys;
pub use product::ProductOptions;
pub use queue::{Event, Queue};
pub use random::Generator;
pub use reduce::Order;
