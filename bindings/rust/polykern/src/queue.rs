use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use crate::error::output;
use crate::handle::{Handle, as_raw};
use crate::{Device, Error, Result, sys};

/// Runs work in order, and starts it without a wait. A clone is the same queue.
#[derive(Clone, Debug)]
pub struct Queue {
    handle: Arc<Handle<sys::pk_queue_t>>,
}

/// A point in a queue's work.
#[derive(Debug)]
pub struct Event {
    handle: Handle<sys::pk_event_t>,
}

impl Queue {
    /// A new queue. Its use of a buffer waits for the work on other queues that conflicts with it.
    pub fn new(device: &Device) -> Result<Self> {
        Ok(Self { handle: Arc::new(Handle::new(|queue| unsafe { sys::pk_queue_create(device.as_raw(), queue) })?) })
    }

    /// The device that it runs on.
    pub fn device(&self) -> Result<Device> {
        Ok(Device { handle: Handle::new(|device| unsafe { sys::pk_queue_get_device(self.as_raw(), device) })? })
    }

    /// Starts the array work that is deferred, and does not wait for it. Call it before host work that the device should
    /// overlap.
    pub fn flush(&self) -> Result<()> {
        Error::check(unsafe { sys::pk_queue_flush(self.as_raw()) })
    }

    /// Blocks until the work so far is done, prints its output, and reports its first fault, once.
    pub fn wait(&self) -> Result<()> {
        Error::check(unsafe { sys::pk_queue_wait(self.as_raw()) })
    }

    /// The same, but gives up with [`Timeout`](crate::ErrorKind::Timeout).
    pub fn wait_for(&self, limit: Duration) -> Result<()> {
        Error::check(unsafe { sys::pk_queue_wait_for(self.as_raw(), limit.as_nanos().try_into().unwrap_or(u64::MAX)) })
    }

    /// Never blocks. Where it gives `true`, it has acted as [`wait`](Self::wait).
    pub fn is_done(&self) -> Result<bool> {
        Ok(output(|done| unsafe { sys::pk_queue_query(self.as_raw(), done) })? != 0)
    }

    /// Calls `callback` on a thread of the library's once the work so far is done, for example to wake a future. It gets
    /// an error only if the device was lost; a kernel's fault is left for the next wait. A panic ends only the callback.
    pub fn notify<F: FnOnce(Result<()>) + Send + 'static>(&self, callback: F) -> Result<()> {
        unsafe extern "C" fn call<F: FnOnce(Result<()>)>(boxed: *mut c_void, status: sys::pk_status) {
            // SAFETY: the library calls this once, with the box below.
            let callback = unsafe { Box::from_raw(boxed.cast::<F>()) };
            let _ = catch_unwind(AssertUnwindSafe(|| callback(Error::check(status))));
        }
        let boxed = Box::into_raw(Box::new(callback));
        Error::check(unsafe { sys::pk_queue_notify(self.as_raw(), Some(call::<F>), boxed.cast()) })
            // SAFETY: after a failure there is no call.
            .inspect_err(|_| drop(unsafe { Box::from_raw(boxed) }))
    }

    /// An event that is reached when the work so far is done.
    pub fn record(&self) -> Result<Event> {
        Ok(Event { handle: Handle::new(|event| unsafe { sys::pk_event_record(self.as_raw(), event) })? })
    }

    /// Makes later work wait for `event`. It does not block.
    pub fn wait_event(&self, event: &Event) -> Result<()> {
        Error::check(unsafe { sys::pk_queue_wait_event(self.as_raw(), event.as_raw()) })
    }

    as_raw!(pk_queue);
}

impl Event {
    /// Blocks until it is reached.
    pub fn wait(&self) -> Result<()> {
        Error::check(unsafe { sys::pk_event_wait(self.as_raw()) })
    }

    /// Whether it has been reached.
    pub fn is_done(&self) -> Result<bool> {
        Ok(output(|done| unsafe { sys::pk_event_query(self.as_raw(), done) })? != 0)
    }

    /// Waits for both, and gives the device's time from `start` to this event; zero if this one came first.
    pub fn duration_since(&self, start: &Event) -> Result<Duration> {
        let seconds = output(|seconds| unsafe { sys::pk_event_elapsed(start.as_raw(), self.as_raw(), seconds) })?;
        Ok(Duration::try_from_secs_f64(seconds).unwrap_or_default())
    }

    as_raw!(pk_event);
}
