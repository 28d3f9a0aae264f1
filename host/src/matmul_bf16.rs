//! `c = a * b` on tensor cores, where `a` is m x k, `b` is k x n and `c` is m x n. All are `bf16` and
//! stored row by row. The sums are `f32`, and are rounded once at the end.

use kernels::matmul_bf16::bulk_store::{self, matmul_bf16_bulk_store};
use kernels::matmul_bf16::clusters::{self, matmul_bf16_clusters};
use kernels::matmul_bf16::deferred::matmul_bf16_deferred;
use kernels::matmul_bf16::fitted::{
    self, matmul_bf16_fitted, matmul_bf16_fitted_medium, matmul_bf16_fitted_narrow,
    matmul_bf16_fitted_three_quarter,
};
use kernels::matmul_bf16::mma::{self, matmul_bf16_mma};
use kernels::matmul_bf16::persistent::matmul_bf16_persistent;
use kernels::matmul_bf16::specialized::{self, COLS, ROWS, matmul_bf16_specialized};
use kernels::matmul_bf16::stages::{self, matmul_bf16_stages};
use kernels::matmul_bf16::swizzled::{self, TILE, matmul_bf16_swizzled};
use kernels::matmul_bf16::wgmma::{self, matmul_bf16_wgmma};
use warplab_runtime::{Arguments, Buffer, Device, Error, Kernel, Result, Shape, Stream, bf16};

use crate::persistent::{duration, fewest_blocks};

/// A buffer whose extents are `[rows, cols]`.
pub type Matrix = Buffer<bf16>;

pub const BLOCK: [u32; 3] = [mma::THREADS, 1, 1];

pub fn run(device: &Device, a: &[bf16], b: &[bf16], [m, n, k]: [usize; 3]) -> Result<Vec<bf16>> {
    let a = device.upload(a)?.shaped([m, k])?;
    let b = device.upload(b)?.shaped([k, n])?;
    let mut c = device.output([m, n])?;
    let stream = device.stream()?;
    launch_mma(&stream, shape(m, n), &a, &b, &mut c)?;
    stream.synchronize()?;
    c.download()
}

/// A block for each tile of `c`.
pub fn shape(m: usize, n: usize) -> Shape {
    Shape::new(tiles(m, n, mma::TILE, mma::TILE), BLOCK)
}

/// How many tiles of `rows` x `cols` elements cover `c`, across and down.
fn tiles(m: usize, n: usize, rows: u32, cols: u32) -> [u32; 3] {
    Shape::covering((n, m), (cols, rows)).grid
}

pub fn launch_mma(stream: &Stream, shape: Shape, a: &Matrix, b: &Matrix, c: &mut Matrix) -> Result {
    size_of_product(a, b, c)?;
    stream.launch(matmul_bf16_mma, shape, (a, b, c))
}

/// m and n. The kernels read zeros past every edge, so they would not notice extents that disagree.
fn size_of_product(a: &Matrix, b: &Matrix, c: &Matrix) -> Result<(usize, usize)> {
    match (a.extents(), b.extents(), c.extents()) {
        (&[m, k], &[depth, n], of_c) if k == depth && of_c == [m, n] => Ok((m, n)),
        (a, b, c) => Err(Error::BadInput(format!(
            "a product needs the extents [m, k], [k, n] and [m, n], not {a:?}, {b:?} and {c:?}"
        ))),
    }
}

/// In `f64`, and not rounded to `bf16`.
pub fn on_cpu(a: &[bf16], b: &[bf16], size: [usize; 3]) -> Vec<f64> {
    crate::matmul::on_cpu(&widened(a), &widened(b), size)
}

pub fn widened(values: &[bf16]) -> Vec<f32> {
    values.iter().map(|value| value.to_f32()).collect()
}

pub fn narrowed(values: &[f32]) -> Vec<bf16> {
    values.iter().copied().map(bf16::from_f32).collect()
}

// Tiles in shared memory.

/// `launch_stages` has this block too.
pub const BLOCK_SWIZZLED: [u32; 3] = [swizzled::THREADS, 1, 1];

pub fn shape_swizzled(m: usize, n: usize) -> Shape {
    Shape::new(tiles(m, n, TILE, TILE), BLOCK_SWIZZLED).with_shared_bytes(swizzled::SHARED_BYTES)
}

pub fn launch_swizzled(
    stream: &Stream,
    shape: Shape,
    a: &Matrix,
    b: &Matrix,
    c: &mut Matrix,
) -> Result {
    size_of_product(a, b, c)?;
    stream.launch(matmul_bf16_swizzled, shape, (a, b, c))
}

pub fn shape_stages(m: usize, n: usize) -> Shape {
    shape_swizzled(m, n).with_shared_bytes(stages::SHARED_BYTES)
}

pub fn launch_stages(
    stream: &Stream,
    shape: Shape,
    a: &Matrix,
    b: &Matrix,
    c: &mut Matrix,
) -> Result {
    size_of_product(a, b, c)?;
    stream.launch(matmul_bf16_stages, shape, (a, b, c))
}

// The other kernels load through tensor maps.

/// The copy engine needs rows that are multiples of 16 bytes. So unless n and k are multiples of 8,
/// this launches `matmul_bf16_stages` in place of `kernel`.
fn launch_with_maps<'a, Parameters>(
    kernel: Kernel<Parameters>,
    stream: &Stream,
    shape: Shape,
    (a, b, c): (&'a Matrix, &'a Matrix, &'a mut Matrix),
) -> Result
where
    (&'a Matrix, &'a Matrix, &'a mut Matrix): Arguments<Parameters>,
{
    let (m, n) = size_of_product(a, b, c)?;
    if [a, b, c].into_iter().all(Matrix::fits_a_tensor_map) {
        stream.launch(kernel, shape, (a, b, c))
    } else {
        launch_stages(stream, shape_stages(m, n), a, b, c)
    }
}

pub const BLOCK_WGMMA: [u32; 3] = [wgmma::THREADS, 1, 1];

pub fn shape_wgmma(m: usize, n: usize) -> Shape {
    Shape::new(tiles(m, n, TILE, TILE), BLOCK_WGMMA).with_shared_bytes(wgmma::SHARED_BYTES)
}

pub fn launch_wgmma(
    stream: &Stream,
    shape: Shape,
    a: &Matrix,
    b: &Matrix,
    c: &mut Matrix,
) -> Result {
    launch_with_maps(matmul_bf16_wgmma, stream, shape, (a, b, c))
}

/// All the kernels from here on have this block.
pub const BLOCK_SPECIALIZED: [u32; 3] = [specialized::THREADS, 1, 1];

pub fn shape_specialized(m: usize, n: usize) -> Shape {
    Shape::new(tiles(m, n, ROWS, COLS), BLOCK_SPECIALIZED)
        .with_shared_bytes(specialized::SHARED_BYTES)
}

pub fn launch_specialized(
    stream: &Stream,
    shape: Shape,
    a: &Matrix,
    b: &Matrix,
    c: &mut Matrix,
) -> Result {
    launch_with_maps(matmul_bf16_specialized, stream, shape, (a, b, c))
}

/// How persistent blocks share the tiles of `c`, where `together` of them move as one.
struct Schedule {
    blocks: u32,
    together: u32,
    /// In halves of a tile's time.
    duration: u64,
}

impl Schedule {
    /// With `has_edge`, a column of tiles of half the width follows the `n` columns.
    fn new(device: &Device, [m, n]: [usize; 2], cols: u32, together: u32, has_edge: bool) -> Self {
        let down = m.div_ceil((together * ROWS) as usize) as u64;
        let (whole, halves) = (
            down * n.div_ceil(cols as usize) as u64,
            down * u64::from(has_edge),
        );
        let at_once = fewest_blocks(device.info().multiprocessors / together, whole, halves);
        Self {
            blocks: at_once * together,
            together,
            duration: duration(at_once.into(), whole, halves),
        }
    }

    fn shape(&self, shared_bytes: u32) -> Shape {
        let shape = Shape::new(self.blocks, BLOCK_SPECIALIZED).with_shared_bytes(shared_bytes);
        match self.together {
            1 => shape,
            blocks => shape.with_cluster(blocks),
        }
    }
}

/// At most a block for each multiprocessor.
pub fn shape_persistent(device: &Device, m: usize, n: usize) -> Shape {
    Schedule::new(device, [m, n], COLS, 1, false).shape(specialized::SHARED_BYTES)
}

pub fn launch_persistent(
    stream: &Stream,
    shape: Shape,
    a: &Matrix,
    b: &Matrix,
    c: &mut Matrix,
) -> Result {
    launch_with_maps(matmul_bf16_persistent, stream, shape, (a, b, c))
}

pub fn shape_bulk_store(device: &Device, m: usize, n: usize) -> Shape {
    shape_persistent(device, m, n).with_shared_bytes(bulk_store::SHARED_BYTES)
}

pub fn launch_bulk_store(
    stream: &Stream,
    shape: Shape,
    a: &Matrix,
    b: &Matrix,
    c: &mut Matrix,
) -> Result {
    launch_with_maps(matmul_bf16_bulk_store, stream, shape, (a, b, c))
}

/// `launch_deferred` has this shape too.
pub fn shape_clusters(device: &Device, m: usize, n: usize) -> Shape {
    Schedule::new(device, [m, n], COLS, clusters::BLOCKS, false).shape(clusters::SHARED_BYTES)
}

pub fn launch_clusters(
    stream: &Stream,
    shape: Shape,
    a: &Matrix,
    b: &Matrix,
    c: &mut Matrix,
) -> Result {
    launch_with_maps(matmul_bf16_clusters, stream, shape, (a, b, c))
}

pub fn launch_deferred(
    stream: &Stream,
    shape: Shape,
    a: &Matrix,
    b: &Matrix,
    c: &mut Matrix,
) -> Result {
    launch_with_maps(matmul_bf16_deferred, stream, shape, (a, b, c))
}

/// The width of a block's tile, each with a kernel of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    Wide,
    ThreeQuarter,
    Medium,
    Narrow,
}

impl Width {
    pub const ALL: [Self; 4] = [Self::Wide, Self::ThreeQuarter, Self::Medium, Self::Narrow];

    /// The one with which the busiest multiprocessor has the least to do.
    pub fn fitting(device: &Device, m: usize, n: usize) -> Self {
        let cost = |width: &Self| width.schedule(device, m, n).duration * width.time_of_a_tile();
        Self::ALL.into_iter().min_by_key(cost).unwrap_or(Self::Wide)
    }

    /// In proportion, as measured on an H200. A narrow tile loads as much of `a` as a wide one.
    fn time_of_a_tile(self) -> u64 {
        match self {
            Self::Wide => 31,
            Self::ThreeQuarter => 24,
            Self::Medium => 16,
            Self::Narrow => 10,
        }
    }

    fn schedule(self, device: &Device, m: usize, n: usize) -> Schedule {
        let (pair, wide) = (clusters::BLOCKS, fitted::wide_cols(n as u32) as usize);
        match self {
            Self::Wide => Schedule::new(device, [m, wide], COLS, pair, wide < n),
            Self::ThreeQuarter => {
                Schedule::new(device, [m, n], fitted::THREE_QUARTER_COLS, 1, false)
            }
            Self::Medium => Schedule::new(device, [m, n], fitted::MEDIUM_COLS, pair, false),
            Self::Narrow => Schedule::new(device, [m, n], fitted::NARROW_COLS, 1, false),
        }
    }
}

pub fn shape_fitted(device: &Device, m: usize, n: usize, width: Width) -> Shape {
    width.schedule(device, m, n).shape(match width {
        Width::Wide => clusters::SHARED_BYTES,
        Width::ThreeQuarter => fitted::THREE_QUARTER_SHARED_BYTES,
        Width::Medium => fitted::MEDIUM_SHARED_BYTES,
        Width::Narrow => fitted::NARROW_SHARED_BYTES,
    })
}

pub fn launch_fitted(
    stream: &Stream,
    shape: Shape,
    width: Width,
    a: &Matrix,
    b: &Matrix,
    c: &mut Matrix,
) -> Result {
    let kernel = match width {
        Width::Wide => matmul_bf16_fitted,
        Width::ThreeQuarter => matmul_bf16_fitted_three_quarter,
        Width::Medium => matmul_bf16_fitted_medium,
        Width::Narrow => matmul_bf16_fitted_narrow,
    };
    launch_with_maps(kernel, stream, shape, (a, b, c))
}
