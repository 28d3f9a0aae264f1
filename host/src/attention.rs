//! For each head, `out = softmax(q * k^T / sqrt(dim)) * v`. All four are `bf16`, and a size is
//! `[heads, length, dim]`. A batch is just more heads.

use kernels::attention::mma::{self, MAX_DIM, QUERIES, attention_causal_mma, attention_mma};
use kernels::attention::online::{self, attention_causal_online, attention_online};
use kernels::attention::overlapped::{attention_causal_overlapped, attention_overlapped};
use kernels::attention::passes::{
    attention_causal_passes, attention_passes, attention_weighted_sums,
};
use kernels::attention::persistent::{attention_causal_persistent, attention_persistent, shares};
use kernels::attention::wgmma::{self, attention_causal_wgmma, attention_wgmma};
use warplab_runtime::{Arguments, Buffer, Device, Error, Kernel, Result, Shape, Stream, bf16};

use crate::matmul::Matrix;
use crate::persistent::fewest_blocks;
use crate::softmax;

/// A buffer whose extents are `[heads, length, dim]`.
pub type Heads = Buffer<bf16>;
/// The queries, the keys and the values.
pub type Inputs<'a> = [&'a Heads; 3];

/// Which keys a query sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mask {
    /// All of them.
    None,
    /// Those up to its own place.
    Causal,
}

impl Mask {
    /// One of a kernel's two twins.
    pub const fn choose<T: Copy>(self, plain: T, causal: T) -> T {
        match self {
            Self::None => plain,
            Self::Causal => causal,
        }
    }
}

pub const BLOCK: [u32; 3] = [32, 8, 1];

pub fn run(
    device: &Device,
    mask: Mask,
    [q, k, v]: [&[bf16]; 3],
    size: [usize; 3],
) -> Result<Vec<bf16>> {
    let upload = |values: &[bf16]| device.upload(values)?.shaped(size);
    let (q, k, v) = (upload(q)?, upload(k)?, upload(v)?);
    let (mut out, mut between) = (device.output(size)?, score_buffers(device, size)?);
    let stream = device.stream()?;
    launch_passes(
        &stream,
        shape(size),
        mask,
        [&q, &k, &v],
        &mut out,
        &mut between,
    )?;
    stream.synchronize()?;
    out.download()
}

/// A thread for each score.
pub fn shape([heads, length, _]: [usize; 3]) -> Shape {
    Shape::covering((length, length, heads), BLOCK)
}

/// Room for all the scores, and for their softmax.
pub fn score_buffers(device: &Device, [heads, length, _]: [usize; 3]) -> Result<[Matrix; 2]> {
    let buffer = || device.uninitialized([heads.saturating_mul(length), length]);
    Ok([buffer()?, buffer()?])
}

pub fn launch_passes(
    stream: &Stream,
    shape: Shape,
    mask: Mask,
    [q, k, v]: Inputs,
    out: &mut Heads,
    [scores, weights]: &mut [Matrix; 2],
) -> Result {
    let [heads, length, dim] = common_size([q, k, v], out)?;
    let kernel = mask.choose(attention_passes, attention_causal_passes);
    stream.launch(kernel, shape, (q, k, &mut *scores))?;
    let each_row = softmax::shape_block(heads * length, softmax::block_holding(length));
    softmax::launch_block(stream, each_row, scores, weights)?;
    let each_element = Shape::covering((dim, length, heads), BLOCK);
    stream.launch(attention_weighted_sums, each_element, (&*weights, v, out))
}

/// The faster kernels read zeros past every edge, so they would not notice extents that disagree.
fn common_size(inputs: Inputs, out: &Heads) -> Result<[usize; 3]> {
    let ([q, k, v], out) = (inputs.map(Heads::extents), out.extents());
    let size = out.try_into().ok().filter(|_| [q, k, v] == [out; 3]);
    size.ok_or_else(|| {
        Error::BadInput(format!(
            "attention needs four buffers with the same extents [heads, length, dim], not {q:?}, \
             {k:?}, {v:?} and {out:?}"
        ))
    })
}

/// In `f64`, and not rounded to `bf16`.
pub fn on_cpu(mask: Mask, [q, k, v]: [&[bf16]; 3], [_, length, dim]: [usize; 3]) -> Vec<f64> {
    let [q, k, v] = [q, k, v].map(|values| values.chunks((length * dim).max(1)));
    let mut out = Vec::new();
    for ((q, k), v) in q.zip(k).zip(v) {
        for (place, query) in q.chunks(dim).enumerate() {
            let seen = mask.choose(length, place + 1) * dim;
            out.extend(weighted_sum(
                &weights(query, &k[..seen]),
                &v[..seen],
                f64::from,
            ));
        }
    }
    out
}

/// How much one query attends to each of `keys`.
pub fn weights(query: &[bf16], keys: &[bf16]) -> Vec<f64> {
    let score = |key: &[bf16]| {
        let products = query
            .iter()
            .zip(key)
            .map(|(q, k)| f64::from(q.to_f32()) * f64::from(k.to_f32()));
        products.sum::<f64>() / (query.len() as f64).sqrt()
    };
    let mut weights = Vec::from_iter(keys.chunks(query.len()).map(score));
    softmax::of_row(&mut weights);
    weights
}

/// Adds up the rows of `values`, one for each weight, with each element as `read` gives it.
pub fn weighted_sum(weights: &[f64], values: &[bf16], read: impl Fn(f32) -> f64) -> Vec<f64> {
    let mut sums = vec![0.0; values.len() / weights.len()];
    for (weight, row) in weights.iter().zip(values.chunks(sums.len())) {
        for (sum, value) in sums.iter_mut().zip(row) {
            *sum += weight * read(value.to_f32());
        }
    }
    sums
}

// The fused kernels.

pub const BLOCK_ONLINE: [u32; 3] = [256, 1, 1];

/// A warp for each query, and for each 128 columns.
pub fn shape_online([heads, length, dim]: [usize; 3]) -> Shape {
    let threads = (
        length.saturating_mul(32),
        heads,
        dim.div_ceil(online::COLS as usize),
    );
    Shape::covering(threads, BLOCK_ONLINE)
}

pub fn launch_online(
    stream: &Stream,
    shape: Shape,
    mask: Mask,
    [q, k, v]: Inputs,
    out: &mut Heads,
) -> Result {
    common_size([q, k, v], out)?;
    let kernel = mask.choose(attention_online, attention_causal_online);
    stream.launch(kernel, shape, (q, k, v, out))
}

pub const BLOCK_MMA: [u32; 3] = [mma::THREADS, 1, 1];

/// A block for each tile of queries.
pub fn shape_mma([heads, length, dim]: [usize; 3]) -> Shape {
    let tiles = Shape::covering((length, heads), QUERIES).grid;
    Shape::new(tiles, BLOCK_MMA).with_shared_bytes(mma::shared_bytes_for(dim))
}

/// For heads of more than 128 columns, this launches `attention_online` instead.
pub fn launch_mma(
    stream: &Stream,
    shape: Shape,
    mask: Mask,
    [q, k, v]: Inputs,
    out: &mut Heads,
) -> Result {
    let size = common_size([q, k, v], out)?;
    if size[2] > MAX_DIM as usize {
        return launch_online(stream, shape_online(size), mask, [q, k, v], out);
    }
    let kernel = mask.choose(attention_mma, attention_causal_mma);
    stream.launch(kernel, shape, (q, k, v, out))
}

/// All the kernels from here on have this block.
pub const BLOCK_WGMMA: [u32; 3] = [wgmma::THREADS, 1, 1];

/// `launch_overlapped` has this shape too.
pub fn shape_wgmma(size: [usize; 3]) -> Shape {
    Shape::new(shape_mma(size).grid, BLOCK_WGMMA).with_shared_bytes(wgmma::SHARED_BYTES)
}

pub fn launch_wgmma(
    stream: &Stream,
    shape: Shape,
    mask: Mask,
    inputs: Inputs,
    out: &mut Heads,
) -> Result {
    let kernel = mask.choose(attention_wgmma, attention_causal_wgmma);
    launch_with_maps(kernel, stream, shape, mask, inputs, out)
}

pub fn launch_overlapped(
    stream: &Stream,
    shape: Shape,
    mask: Mask,
    inputs: Inputs,
    out: &mut Heads,
) -> Result {
    let kernel = mask.choose(attention_overlapped, attention_causal_overlapped);
    launch_with_maps(kernel, stream, shape, mask, inputs, out)
}

/// At most a block for each multiprocessor.
pub fn shape_persistent(device: &Device, mask: Mask, [heads, length, _]: [usize; 3]) -> Shape {
    let in_a_head = shares((length as u32).div_ceil(QUERIES), mask == Mask::Causal);
    let all = heads as u64 * u64::from(in_a_head);
    let blocks = fewest_blocks(device.info().multiprocessors, all, 0);
    Shape::new(blocks, BLOCK_WGMMA).with_shared_bytes(wgmma::SHARED_BYTES)
}

pub fn launch_persistent(
    stream: &Stream,
    shape: Shape,
    mask: Mask,
    inputs: Inputs,
    out: &mut Heads,
) -> Result {
    let kernel = mask.choose(attention_persistent, attention_causal_persistent);
    launch_with_maps(kernel, stream, shape, mask, inputs, out)
}

/// Unless `dim` is a multiple of 8 up to 128, this calls `launch_mma` in place of `kernel`.
fn launch_with_maps<'a, Parameters>(
    kernel: Kernel<Parameters>,
    stream: &Stream,
    shape: Shape,
    mask: Mask,
    [q, k, v]: Inputs<'a>,
    out: &'a mut Heads,
) -> Result
where
    (&'a Heads, &'a Heads, &'a Heads, &'a mut Heads): Arguments<Parameters>,
{
    let size = common_size([q, k, v], out)?;
    if size[2] <= MAX_DIM as usize && [q, k, v, out].into_iter().all(Heads::fits_a_tensor_map) {
        stream.launch(kernel, shape, (q, k, v, out))
    } else {
        launch_mma(stream, shape_mma(size), mask, [q, k, v], out)
    }
}
