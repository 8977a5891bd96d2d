use std::ptr;

use crate::error::output;
use crate::handle::{Handle, as_raw};
use crate::layout::check_layouts;
use crate::{Argument, Buffer, Device, Error, ErrorKind, Kernel, LaunchConfig, Plain, Queue, Result, sys};

/// A sequence of work, recorded once and replayed cheaply. It keeps its kernels and buffers alive.
#[derive(Debug)]
pub struct Graph {
    handle: Handle<sys::pk_graph_t>,
}

/// A launch in a [`Graph`].
#[derive(Clone, Debug)]
pub struct Step {
    graph: usize,
    position: u32,
    kernel: Kernel,
}

/// Calls `pass` with the checked arguments.
fn with_arguments<const N: usize, R>(
    kernel: &Kernel,
    arguments: [&dyn Argument; N],
    pass: impl FnOnce(*const sys::pk_arg) -> Result<R>,
) -> Result<R> {
    check_layouts(kernel, arguments)?;
    let (mut values, mut args) = (arguments.map(|each| each.value()), arguments.map(|each| each.bytes()));
    // The arguments may point into either array, so one pointer to each serves throughout.
    let args = args.as_mut_ptr();
    Error::check(unsafe { sys::pk_args_from_values(kernel.as_raw(), values.as_mut_ptr(), N as u32, args) })?;
    pass(args)
}

impl Graph {
    /// An empty graph.
    pub fn new(device: &Device) -> Result<Self> {
        Ok(Self { handle: Handle::new(|graph| unsafe { sys::pk_graph_create(device.as_raw(), graph) })? })
    }

    /// Adds a launch.
    ///
    /// # Safety
    /// What [`Queue::launch`] asks holds at every replay.
    pub unsafe fn add_launch<const N: usize>(
        &mut self,
        kernel: &Kernel,
        config: LaunchConfig,
        arguments: [&dyn Argument; N],
    ) -> Result<Step> {
        let position = with_arguments(kernel, arguments, |args| {
            output(|step| unsafe {
                sys::pk_graph_add_launch(self.as_raw(), kernel.as_raw(), &config.raw(), args, N as u32, step)
            })
        })?;
        Ok(Step { graph: self.as_raw().addr(), position, kernel: kernel.clone() })
    }

    /// Changes a launch's arguments for later replays.
    ///
    /// # Safety
    /// As for [`add_launch`](Self::add_launch).
    pub unsafe fn set_arguments<const N: usize>(&mut self, step: &Step, arguments: [&dyn Argument; N]) -> Result<()> {
        if step.graph != self.as_raw().addr() {
            return Err(Error::new(ErrorKind::InvalidArgument, "the step is another graph's; pass one of this graph"));
        }
        with_arguments(&step.kernel, arguments, |args| {
            Error::check(unsafe { sys::pk_graph_set_args(self.as_raw(), step.position, args, N as u32) })
        })
    }

    /// Adds a copy between buffers of one length.
    pub fn add_copy<T: Plain>(&mut self, destination: &Buffer<T>, source: &Buffer<T>) -> Result<()> {
        destination.require_len(source.len())?;
        Error::check(unsafe {
            sys::pk_graph_add_copy(self.as_raw(), destination.as_raw(), 0, source.as_raw(), 0, source.size())
        })
    }

    /// Adds what [`Buffer::fill`] does.
    pub fn add_fill<T: Plain>(&mut self, buffer: &Buffer<T>, value: T) -> Result<()> {
        let (pattern, size) = (ptr::from_ref(&value).cast(), size_of::<T>() as u32);
        Error::check(unsafe { sys::pk_graph_add_fill(self.as_raw(), buffer.as_raw(), 0, buffer.size(), pattern, size) })
    }

    /// Enqueues the steps, in their order.
    pub fn launch(&self, queue: &Queue) -> Result<()> {
        Error::check(unsafe { sys::pk_graph_launch(queue.as_raw(), self.as_raw()) })
    }

    as_raw!(pk_graph);
}
