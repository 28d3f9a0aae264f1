//! GPT-2 as launches of the ladders' kernels, and of the small ones in `kernels::transformer`.

use host::attention::{self, Mask};
use host::layer_norm;
use host::matmul_bf16::{self as matmul, Matrix, Width};
use kernels::matmul_bf16::fitted::matmul_bf16_fitted;
use kernels::transformer::{
    add_bias_and_gelu, add_residual, embed, merge_heads, narrow, split_heads,
};
use warplab_runtime::{Buffer, Device, Result, Shape, Stream, bf16};

use crate::weights::{Affine, HEAD_DIM, Layer, Weights};

/// Up to so many rows, most of a large tile would be zeros.
const FEW_ROWS: usize = 16;

struct Norm {
    weight: Buffer<f32>,
    bias: Buffer<f32>,
}

struct Linear {
    weight: Matrix,
    bias: Buffer<f32>,
}

pub struct Model {
    device: Device,
    stream: Stream,
    has_wgmma: bool,
    vocabulary: usize,
    /// A column for each token, and zeros up to a multiple of 8 columns, which a tensor map needs.
    words: Matrix,
    positions: Buffer<f32>,
    layers: Vec<Layer<Norm, Linear>>,
    last_norm: Norm,
}

impl Model {
    pub fn upload(device: &Device, weights: &Weights) -> Result<Self> {
        let norm = |Affine { weight, bias }: &Affine| -> Result<Norm> {
            Ok(Norm {
                weight: device.upload(weight)?,
                bias: device.upload(bias)?,
            })
        };
        let linear = |Affine { weight, bias }: &Affine| -> Result<Linear> {
            let extents = [weight.len() / bias.len(), bias.len()];
            Ok(Linear {
                weight: device.upload(&matmul::narrowed(weight))?.shaped(extents)?,
                bias: device.upload(bias)?,
            })
        };
        let layer = |layer: &Layer<Affine, Affine>| {
            Ok(Layer {
                before_attention: norm(&layer.before_attention)?,
                to_heads: linear(&layer.to_heads)?,
                from_heads: linear(&layer.from_heads)?,
                before_mlp: norm(&layer.before_mlp)?,
                expand: linear(&layer.expand)?,
                contract: linear(&layer.contract)?,
            })
        };
        let (width, (words, positions)) = (weights.width, centered_tables(weights));
        Ok(Self {
            device: device.clone(),
            stream: device.stream()?,
            has_wgmma: device.check_supports(matmul_bf16_fitted.name()).is_ok(),
            vocabulary: weights.vocabulary(),
            words: device
                .upload(&matmul::narrowed(&words))?
                .shaped([width, words.len() / width])?,
            positions: device
                .upload(&positions)?
                .shaped([positions.len() / width, width])?,
            layers: weights.layers.iter().map(layer).collect::<Result<_>>()?,
            last_norm: norm(&weights.last_norm)?,
        })
    }

    /// How likely each token of the vocabulary is to follow `tokens`, before the softmax. Their mean is 0.
    pub fn next_logits(&self, tokens: &[u32]) -> Result<Vec<f32>> {
        let (stream, width) = (&self.stream, self.positions.extents()[1]);
        let (tokens, mut x) = (
            self.device.upload(tokens)?,
            self.device.output([tokens.len(), width])?,
        );
        let each_element = covering(x.extents());
        stream.launch(
            embed,
            each_element,
            (&tokens, &self.words, &self.positions, &mut x),
        )?;

        for layer in &self.layers {
            let normalized = self.normalize(&x, &layer.before_attention)?;
            let attended = self.attend(&normalized, &layer.to_heads)?;
            let change = self.multiply(&attended, &layer.from_heads.weight)?;
            stream.launch(
                add_residual,
                each_element,
                (&change, &layer.from_heads.bias, &mut x),
            )?;

            let normalized = self.normalize(&x, &layer.before_mlp)?;
            let mut wide = self.multiply(&normalized, &layer.expand.weight)?;
            stream.launch(
                add_bias_and_gelu,
                covering(wide.extents()),
                (&layer.expand.bias, &mut wide),
            )?;
            let change = self.multiply(&wide, &layer.contract.weight)?;
            stream.launch(
                add_residual,
                each_element,
                (&change, &layer.contract.bias, &mut x),
            )?;
        }

        let last = x.part(x.len() - width..x.len())?.shaped([1, width])?;
        let logits = self.multiply(&self.normalize(&last, &self.last_norm)?, &self.words)?;
        stream.synchronize()?;
        Ok(matmul::widened(&logits.download()?[..self.vocabulary]))
    }

    fn normalize(&self, x: &Buffer<f32>, norm: &Norm) -> Result<Matrix> {
        let (mut y, mut rounded) = (
            self.device.output(x.extents())?,
            self.device.output(x.extents())?,
        );
        let shape =
            layer_norm::shape_block(x.extents()[0], layer_norm::block_holding(x.extents()[1]));
        layer_norm::launch_registers(&self.stream, shape, [x, &norm.weight, &norm.bias], &mut y)?;
        self.stream
            .launch(narrow, covering(x.extents()), (&y, &mut rounded))?;
        Ok(rounded)
    }

    fn multiply(&self, a: &Matrix, b: &Matrix) -> Result<Matrix> {
        let (device, stream, m, n) = (&self.device, &self.stream, a.extents()[0], b.extents()[1]);
        let mut c = device.output([m, n])?;
        if m <= FEW_ROWS {
            matmul::launch_mma(stream, matmul::shape(m, n), a, b, &mut c)?;
        } else if self.has_wgmma {
            let width = Width::fitting(device, m, n);
            matmul::launch_fitted(
                stream,
                matmul::shape_fitted(device, m, n, width),
                width,
                a,
                b,
                &mut c,
            )?;
        } else {
            matmul::launch_stages(stream, matmul::shape_stages(m, n), a, b, &mut c)?;
        }
        Ok(c)
    }

    fn attend(&self, x: &Matrix, to_heads: &Linear) -> Result<Matrix> {
        let (stream, length, width) = (&self.stream, x.extents()[0], x.extents()[1]);
        let (product, size) = (
            self.multiply(x, &to_heads.weight)?,
            [width / HEAD_DIM, length, HEAD_DIM],
        );
        let part = |index: usize| -> Result<Buffer<bf16>> {
            let (mut heads, first) = (self.device.output(size)?, (index * width) as u32);
            let shape = Shape::covering((HEAD_DIM, length, size[0]), BLOCK);
            stream.launch(
                split_heads,
                shape,
                (&product, &to_heads.bias, first, &mut heads),
            )?;
            Ok(heads)
        };
        let (inputs, mut heads) = ([&part(0)?, &part(1)?, &part(2)?], self.device.output(size)?);
        if self.has_wgmma {
            attention::launch_persistent(
                stream,
                attention::shape_persistent(&self.device, Mask::Causal, size),
                Mask::Causal,
                inputs,
                &mut heads,
            )?;
        } else {
            attention::launch_mma(
                stream,
                attention::shape_mma(size),
                Mask::Causal,
                inputs,
                &mut heads,
            )?;
        }
        let mut merged = self.device.output(x.extents())?;
        stream.launch(merge_heads, covering(x.extents()), (&heads, &mut merged))?;
        Ok(merged)
    }
}

const BLOCK: [u32; 3] = [64, 4, 1];

fn covering(extents: &[usize]) -> Shape {
    Shape::covering((extents[1], extents[0]), BLOCK)
}

/// The words by columns with their mean taken off, and the positions with that mean added.
///
/// GPT-2's logits lie around -100, where a step of `bf16` is 0.5. This moves them all to around 0, which
/// changes no probability, and leaves each sum of a word and a position as it was.
fn centered_tables(weights: &Weights) -> (Vec<f32>, Vec<f32>) {
    let (width, vocabulary) = (weights.width, weights.vocabulary());
    let (mut words, mut positions) = (Vec::new(), weights.positions.clone());
    for col in 0..width {
        let column = || weights.words[col..].iter().step_by(width);
        let mean = column().sum::<f32>() / vocabulary as f32;
        words.extend(column().map(|value| value - mean));
        words.resize(words.len().next_multiple_of(8), 0.0);
        positions[col..]
            .iter_mut()
            .step_by(width)
            .for_each(|value| *value += mean);
    }
    (words, positions)
}
