//! The crate `polykern` on the device that POLYKERN_BACKEND names. Expected values come from plain Rust.

use std::process::Command;
use std::sync::mpsc;
use std::time::Duration;
use std::{env, fs, panic, thread};

use polykern::*;

const SOURCE: &str = r#"
#include <polykern/kernel.h>
struct Particle { float position; int charge; };
struct Link { const int* source; };
__device__ int calls[2];

__global__ void add(pk::slice<int> x, int amount) { x[threadIdx.x + blockDim.x * blockIdx.y] += amount; }
__global__ void count() { atomicAdd(&calls[1], 1); }
__global__ void mix(Particle* all, Particle extra, Link link, const int* null, bool twice, pk::complex<float> z) {
  all[threadIdx.x].position += extra.position * (twice ? 2 : 1) + z.im;
  all[threadIdx.x].charge += extra.charge + link.source[1] + (null != nullptr);
}"#;

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
struct Particle(f32, i32);

unsafe impl Plain for Particle {}

fn set_up() -> Result<(Queue, Module)> {
    let device = Device::new()?;
    Ok((Queue::new(&device)?, Module::from_source(&device, SOURCE)?))
}

#[track_caller]
fn assert_fails<T>(result: Result<T>, kind: ErrorKind, text: &str) {
    let error = result.err().expect("a failure");
    assert!(error.kind() == kind && error.to_string().contains(text), "{error:?}");
}

#[test]
fn buffers() -> Result<()> {
    let (queue, _) = set_up()?;
    let buffer = Buffer::from_slice(&queue, &[1i16, 2, 3, 4, 5, 6])?;
    buffer.slice(1..=3)?.copy_from(&queue, &buffer.slice(..3)?)?;
    buffer.slice(5..)?.fill(&queue, -1)?;
    let mut values = [0; 6];
    buffer.read(&queue, &mut values)?;
    assert_eq!(values, [1, 1, 2, 3, 5, -1]);
    assert_eq!(Buffer::<[u8; 3]>::zeroed(&queue, 3)?.to_vec(&queue)?, [[0; 3]; 3]);
    assert_eq!(Buffer::<f32>::from_slice(&queue, &[])?.to_vec(&queue)?, []);

    assert_fails(buffer.read(&queue, &mut [0; 5]), ErrorKind::InvalidArgument, "6 elements and the other side 5");
    assert_fails(buffer.write(&queue, &[0; 7]), ErrorKind::InvalidArgument, "other side 7");
    assert_fails(buffer.slice(2..=usize::MAX), ErrorKind::OutOfRange, "not within 0..6");
    assert_fails(Buffer::<u64>::new(&queue, 1 << 61), ErrorKind::OutOfMemory, "");
    Ok(())
}

#[test]
fn launches() -> Result<()> {
    let (queue, module) = set_up()?;
    let particles = Buffer::from_slice(&queue, &[Particle(1.0, 2), Particle(3.0, 4)])?;
    let table = Buffer::from_slice(&queue, &[0, 100])?;
    let z = Complex { re: 0.0, im: 0.5 };
    let arguments: [&dyn Argument; 6] = [&particles, &Particle(10.0, 20), &table.address()?, &Address(0), &true, &z];
    unsafe { queue.launch(&module.kernel("mix")?, LaunchConfig::new(1, 2), arguments) }?;
    assert_eq!(particles.to_vec(&queue)?, [Particle(21.5, 122), Particle(23.5, 124)]);

    module.variable("calls")?.write(&queue, &[5, 5])?;
    unsafe { queue.launch(&module.kernel("count")?, LaunchConfig::new([1, 3, 2], [2, 1]), []) }?;
    assert_eq!(module.variable::<i32>("calls")?.to_vec(&queue)?, [5, 17]);
    assert_fails(module.variable::<[i32; 3]>("calls"), ErrorKind::InvalidType, "8 bytes");

    let add = module.kernel("add")?;
    assert!(add.suggest_size(0)?.block[0] > 0);
    let two = LaunchConfig::new(1, 2);
    unsafe {
        let floats = Buffer::<f32>::zeroed(&queue, 2)?;
        assert_fails(queue.launch(&add, two, [&floats, &1]), ErrorKind::InvalidType, "got an array of float32");
        assert_fails(queue.launch(&add, two, [&table, &1.5]), ErrorKind::InvalidType, "`amount`");
        assert_fails(queue.launch(&add, two, [&table, &usize::MAX]), ErrorKind::OutOfRange, "`amount`");
        assert_fails(queue.launch(&add, two, [&table]), ErrorKind::InvalidArgument, "1 argument for 2");
        queue.launch(&add, LaunchConfig::new(1, 3), [&table, &1])?;
    }
    assert_fails(queue.wait(), ErrorKind::KernelFault, "index 2 is outside a slice of 2");
    queue.wait()
}

plain! {
    #[derive(Clone, Copy)]
    struct Range { low: f32, high: f32 }
}

plain! {
    #[derive(Clone, Copy)]
    struct Swapped { high: f32, low: f32 }
}

plain! {
    #[derive(Clone, Copy)]
    struct Mixed { low: f32, high: i32 }
}

plain! {
    #[derive(Clone, Copy)]
    struct Nested { flag: u8, _gap: [u8; 7], data: Address, ranges: [Range; 2], pair: Complex<f32> }
}

#[test]
fn structs_are_matched_by_their_fields() -> Result<()> {
    let device = Device::new()?;
    let queue = Queue::new(&device)?;
    let source = "
        struct Range { float low, high; };
        struct Nested { bool flag; const float* data; Range ranges[2]; float2 pair; };
        __global__ void range(float* out, Range r) { out[0] = r.low, out[1] = r.high; }
        __global__ void ranges(float* out, const Range* r) { out[0] = r->low, out[1] = r->high; }
        __global__ void nested(float* out, Nested n) { out[0] = n.flag, out[1] = n.ranges[1].high + n.pair.x; }
        __global__ void number(float* out, double x) { out[0] = x; }";
    let (module, out) = (Module::from_source(&device, source)?, Buffer::<f32>::zeroed(&queue, 2)?);
    let one = LaunchConfig::new(1, 1);
    let seen = |name: &str, argument: &dyn Argument| {
        out.fill(&queue, 0.0)?;
        unsafe { queue.launch(&module.kernel(name)?, one, [&out, argument]) }?;
        out.to_vec(&queue)
    };
    let (right, swapped) = (Range { low: 1.0, high: 9.0 }, Swapped { high: 9.0, low: 1.0 });
    let nested = Nested { flag: 1, _gap: [0; 7], data: Address(0), ranges: [right; 2], pair: Complex::default() };
    assert_eq!(seen("range", &right)?, [1.0, 9.0]);
    assert_eq!(seen("range", &[1.0f32, 9.0])?, [1.0, 9.0]);
    assert_eq!(seen("ranges", &Buffer::from_slice(&queue, &[right])?)?, [1.0, 9.0]);
    assert_eq!(seen("nested", &nested)?, [1.0, 9.0]);

    let wrong = ErrorKind::InvalidType;
    assert_fails(seen("range", &swapped), wrong, "`r.high` is at byte 4");
    assert_fails(seen("ranges", &Buffer::from_slice(&queue, &[swapped])?), wrong, "`r.high` is at byte 4");
    assert_fails(seen("range", &Mixed { low: 1.0, high: 9 }), wrong, "`r.high` (float)");
    assert_fails(seen("range", &[1i32, 9]), wrong, "`r.low` (float)");
    assert_fails(seen("number", &right), wrong, "no field `low`");
    assert_fails(seen("number", &Address(0)), wrong, "`x` (double)");
    let step = unsafe { Graph::new(&device)?.add_launch(&module.kernel("range")?, one, [&out, &swapped]) };
    assert_fails(step, wrong, "`r.high`");
    Ok(())
}

#[test]
fn modules() -> Result<()> {
    let device = Device::new()?;
    let queue = Queue::new(&device)?;
    let folder = env::current_dir().unwrap().join("a café");
    let (file, bundle) = (folder.join("add.cu"), folder.join("add.bundle"));
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("step.h"), "constexpr int step = 5;").unwrap();
    let source =
        "\u{feff}#include <step.h>\r\ntemplate <int n> __global__ void add(int* x) { *x += n * step * SCALE; }";
    fs::write(&file, source).unwrap();
    let target = device.info()?.backend;
    let mut compile = Command::new(env::var_os("POLYKERN_COMMAND").unwrap());
    compile.args(["compile", "-DSCALE=100", "--kernel", "add<2>", "--target", &target, "-I"]);
    assert!(compile.arg(&folder).arg(&file).arg("-o").arg(&bundle).status().unwrap().success());

    let options = CompileOptions::new().instantiate("add<2>");
    let in_memory = options.clone().header("step.h", "constexpr int step = 1;").define("SCALE=1").fast_math();
    let total = Buffer::<i32>::zeroed(&queue, 1)?;
    for module in [
        Module::from_source_with(&device, source, &in_memory)?,
        Module::from_file_with(&device, &file, &options.include_dir(&folder).define("SCALE=10"))?,
        unsafe { Module::from_bundle(&device, &fs::read(&bundle).unwrap()) }?,
    ] {
        unsafe { queue.launch(&module.kernel("add<2>")?, LaunchConfig::new(1, 1), [&total]) }?;
        assert_fails(module.kernel("absent"), ErrorKind::NotFound, "absent");
    }
    assert_eq!(total.to_vec(&queue)?, [1102]);

    assert!(Module::from_source(&device, "#warning take care")?.warnings()?.contains("take care"));
    assert_fails(Module::from_source(&device, "__global__ void f() { oops(); }"), ErrorKind::Compile, "kernel.cu:1");
    assert_fails(Module::from_source(&device, "a\0b"), ErrorKind::InvalidArgument, "zero byte at 1");
    assert_fails(Module::from_file(&device, "absent.cu"), ErrorKind::NotFound, "absent.cu");
    assert_fails(unsafe { Module::from_bundle(&device, b"junk") }, ErrorKind::InvalidImage, "");
    Ok(())
}

#[test]
fn graphs_and_events() -> Result<()> {
    let (queue, module) = set_up()?;
    let (work, copy) = (Buffer::<i32>::new(&queue, 4)?, Buffer::<i32>::new(&queue, 4)?);
    let mut graph = Graph::new(&queue.device()?)?;
    graph.add_fill(&work, 7)?;
    let step = unsafe { graph.add_launch(&module.kernel("add")?, LaunchConfig::new([1, 2], 2), [&work, &1]) }?;
    graph.add_copy(&copy, &work)?;
    drop(module);

    let start = queue.record()?;
    graph.launch(&queue)?;
    assert_eq!(copy.to_vec(&queue)?, [8; 4]);
    unsafe { graph.set_arguments(&step, [&work, &-10]) }?;
    let mut other_graph = Graph::new(&queue.device()?)?;
    assert_fails(unsafe { other_graph.set_arguments(&step, [&work, &1]) }, ErrorKind::InvalidArgument, "another graph");
    drop(work);
    graph.launch(&queue)?;
    drop(graph);

    let (end, second) = (queue.record()?, Queue::new(&queue.device()?)?);
    second.wait_event(&end)?;
    let (sender, receiver) = mpsc::channel();
    second.notify(|_| panic::resume_unwind(Box::new("this ends the callback alone")))?;
    second.notify(move |result| sender.send(result).unwrap())?;
    receiver.recv().unwrap()?;
    end.wait()?;
    assert!(end.is_done()? && end.duration_since(&start)? > Duration::ZERO);
    second.wait_for(Duration::MAX)?;
    assert!(second.is_done()?);
    assert_eq!(copy.to_vec(&second)?, [-3; 4]);
    Ok(())
}

#[test]
fn threads_share_objects_and_drop_them_in_flight() -> Result<()> {
    fn is_shareable<T: Send + Sync + 'static>() {}
    is_shareable::<(Device, Queue, Event, Buffer<f32>, Module, Kernel, Graph, Step, Array<bool>, Error)>();

    let (queue, module) = set_up()?;
    let (add, shared) = (module.kernel("add")?, Buffer::<i32>::zeroed(&queue, 8)?);
    let work = || -> Result<()> {
        let own = Queue::new(&queue.device()?)?;
        (0..50).try_for_each(|_| unsafe {
            own.launch(&add, LaunchConfig::new(1, 8), [&Buffer::<i32>::new(&own, 8)?, &0])?;
            own.launch(&add, LaunchConfig::new(1, 8), [&shared, &1])
        })
    };
    thread::scope(|scope| [(); 4].map(|_| scope.spawn(work)).into_iter().try_for_each(|each| each.join().unwrap()))?;
    assert_eq!(shared.to_vec(&queue)?, [200; 8]);
    Ok(())
}

#[test]
fn dropping_frees_memory() -> Result<()> {
    // The other tests run beside this one, and hold far less.
    const SIZE: usize = 64 << 20;
    let device = Device::new()?;
    let buffer = Buffer::<u8>::new(&Queue::new(&device)?, SIZE)?;
    let part = buffer.slice(..1)?;
    drop(buffer);
    assert!(device.used_size()? >= SIZE as u64);
    drop(part);
    assert!(device.used_size()? < SIZE as u64);
    Ok(())
}

#[test]
fn arrays() -> Result<()> {
    let (queue, module) = set_up()?;
    let x = Generator::new(8).integers::<i32>(&queue, &[3, 50], -99..=99)?;
    let host = x.to_vec()?;
    let rows = || host.chunks(50);
    assert!(host.iter().all(|value| value.abs() <= 99) && host.iter().any(|&value| value != host[0]));
    assert_eq!(x.sum()?, host.iter().map(|&value| i64::from(value)).sum());
    assert_eq!(x.max_axis(-1)?.to_vec()?, rows().map(|row| *row.iter().max().unwrap()).collect::<Vec<_>>());
    assert_eq!(host[x.argmin()?], *host.iter().min().unwrap());

    let last = x.slice(0, 2..)?.reshape(&[50])?;
    let mut order: Vec<i64> = (0..50).collect();
    order.sort_by_key(|&index| -host[100 + index as usize]);
    assert_eq!(last.argsort(0, Order::Descending)?.to_vec()?, order);
    let running: Vec<i64> = (1..=50).map(|count| host[100..100 + count].iter().sum::<i32>().into()).collect();
    assert_eq!(last.cumsum(0)?.to_vec()?, running);

    let mask = x.greater(10)?;
    assert_eq!(mask.to_vec()?, host.iter().map(|&value| value > 10).collect::<Vec<_>>());
    assert_eq!(mask.find_all()?.to_vec()?, (0..150).filter(|&at| host[at as usize] > 10).collect::<Vec<i64>>());
    assert_eq!(x.select(&mask)?.to_vec()?, host.iter().copied().filter(|&value| value > 10).collect::<Vec<_>>());
    let chosen = mask.choose(&(-&x)?, 0)?.to_vec()?;
    assert_eq!(chosen, host.iter().map(|&value| if value > 10 { -value } else { 0 }).collect::<Vec<_>>());

    let small = Array::arange(&queue, 0.0f32, 6.0, 1.0)?.reshape(&[2, 3])?;
    assert_eq!(small.matmul(&small.transpose()?)?.to_vec()?, [5.0, 14.0, 14.0, 50.0]);
    let gram = small.matmul(&small.transpose()?)?;
    gram.multiply_add(2.0, &small, &small.transpose()?, -1.5, Default::default())?;
    assert_eq!(gram.to_vec()?, [2.5, 7.0, 7.0, 25.0]);
    let joined = small.concatenate(&[&(&small.flip(1)? / 2.0)?], 0)?;
    joined.slice(1, ..1)?.assign(9.0)?;
    let picked = joined.take(&Array::from_slice(&queue, &[-1, 0], &[2])?, 0)?;
    assert_eq!((picked.shape(), picked.to_vec()?), (&[2, 3][..], vec![9.0, 2.0, 1.5, 9.0, 1.0, 2.0]));

    let z = Array::full(&queue, &[2], Complex { re: 3.0f32, im: 4.0 })?;
    assert_eq!(z.sum()?, Complex { re: 6.0, im: 8.0 });
    assert_fails(z.abs(), ErrorKind::InvalidType, "does not give");
    assert_fails(Array::from_slice(&queue, &[1, 2], &[3]), ErrorKind::InvalidArgument, "2 values");
    assert_fails(Array::<u8>::zeros(&queue, &[usize::MAX]), ErrorKind::InvalidArgument, "past the limit");
    assert_fails(x.slice(-1, ..51), ErrorKind::OutOfRange, "0..50");
    assert_fails(x.slice(2, ..1), ErrorKind::OutOfRange, "axis");

    unsafe { queue.launch(&module.kernel("add")?, LaunchConfig::new(1, 50), [&last, &1000]) }?;
    assert_eq!(x.copy_to(&Queue::new(&Device::open("cpu")?)?)?.to_vec()?[149], host[149] + 1000);
    Ok(())
}

#[test]
fn fourier_transforms() -> Result<()> {
    let queue = Queue::new(&Device::new()?)?;
    let signal = Array::from_slice(&queue, &[1.0f32, 2.0, 3.0, 4.0], &[4])?;
    let half = signal.rfft(&[0], fft::Norm::Backward)?;
    assert_eq!(half.to_vec()?, [(10.0, 0.0), (-2.0, 2.0), (-2.0, 0.0)].map(|(re, im)| Complex { re, im }));
    assert_eq!(half.irfft(&[0], 4, fft::Norm::Ortho)?.to_vec()?, [2.0, 4.0, 6.0, 8.0]);
    assert_eq!(half.fft(&[-1], fft::Norm::Backward)?.to_vec()?[0], Complex { re: 6.0, im: 2.0 });
    assert_eq!(fft::fftfreq::<f32>(&queue, 4, 0.25)?.fftshift(None)?.to_vec()?, [-2.0, -1.0, 0.0, 1.0]);
    assert_fails(half.ifft(&[1], fft::Norm::Backward), ErrorKind::OutOfRange, "axis");
    Ok(())
}

#[test]
fn linear_algebra() -> Result<()> {
    use linalg::{Factors, MatrixNorm, Triangle};
    fn assert_near(found: Array<f32>, expected: &[f32]) {
        let found = found.to_vec().unwrap();
        assert_eq!(found.len(), expected.len());
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4), "{found:?} is not {expected:?}");
    }

    let queue = Queue::new(&Device::new()?)?;
    let a = Array::from_slice(&queue, &[4.0f32, 2.0, 2.0, 1.0], &[2, 2])?;
    assert_fails(a.inv(), ErrorKind::Linalg, "Singular");
    let a = Array::from_slice(&queue, &[4.0f32, 2.0, 2.0, 7.0], &[2, 2])?;
    let b = Array::from_slice(&queue, &[8.0f32, 16.0], &[2])?;
    assert_near(a.solve(&b)?, &[1.0, 2.0]);
    assert_near(a.eigh(Triangle::Lower)?.values, &[3.0, 8.0]);
    assert_eq!(a.eigvals()?.shape(), [2]);
    // The other kernels are slow to compile on a rig.
    if Device::new()?.info()?.backend != "cpu" {
        return Ok(());
    }
    assert_near(a.lu()?.solve(&b)?, &[1.0, 2.0]);
    assert_near(a.slogdet()?.1, &[24f32.ln()]);
    assert_near(a.cholesky(Triangle::Upper)?, &[2.0, 1.0, 0.0, 6f32.sqrt()]);
    assert_near(a.svd(Factors::Full)?.values, &[8.0, 3.0]);
    assert_near(a.matrix_norm(MatrixNorm::One)?, &[9.0]);
    assert_eq!(a.matrix_rank(Some(0.5))?.to_vec()?, [1]);
    Ok(())
}

#[test]
fn flushing() -> Result<()> {
    let queue = Queue::new(&Device::new()?)?;
    let x = Array::from_slice(&queue, &[1.0f32, 2.0], &[2])?;
    let copy = x.copy_to(&queue)?;
    queue.flush()?;
    assert_eq!(copy.to_vec()?, [1.0, 2.0]);
    Ok(())
}

#[test]
fn devices() -> Result<()> {
    assert_eq!(Device::new()?.info()?.backend, env::var("POLYKERN_BACKEND").unwrap());
    assert!(backends()?.iter().any(|each| each.name == "cpu" && each.device_count == 1 && each.problem.is_none()));
    assert_fails(Device::open("no_such_backend"), ErrorKind::Unavailable, "no_such_backend");
    Ok(())
}
