use std::ffi::{CStr, c_char};

use polykern::{Buffer, Device, Kernel, LaunchConfig, Module, Queue, sys};

struct Job {
    queue: Queue,
    kernel: Kernel,
    x: Buffer<f32>,
    y: Buffer<f32>,
}

#[expect(improper_ctypes, reason = "C only hands the job back")]
#[link(name = "measure")]
unsafe extern "C" {
    fn measured_source() -> *const c_char;
    fn measure(language: *const c_char, queue: sys::pk_queue, batch: extern "C" fn(&Job, i32), job: &Job);
}

extern "C" fn batch(job: &Job, count: i32) {
    for _ in 0..count {
        unsafe { job.queue.launch(&job.kernel, LaunchConfig::new(1, 32), [&2.0f32, &job.x, &job.y, &32]) }.unwrap();
    }
}

fn main() -> polykern::Result<()> {
    let device = Device::new()?;
    let queue = Queue::new(&device)?;
    let source = unsafe { CStr::from_ptr(measured_source()) }.to_string_lossy();
    let kernel = Module::from_source(&device, &source)?.kernel("saxpy")?;
    let job = Job { kernel, x: Buffer::zeroed(&queue, 32)?, y: Buffer::zeroed(&queue, 32)?, queue };
    unsafe { measure(c"Rust".as_ptr(), job.queue.as_raw(), batch, &job) };
    Ok(())
}
