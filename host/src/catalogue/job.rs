//! One kernel of an operation, and its buffers on a device.

use std::time::Instant;

use fastrand::Rng;
use warplab_runtime::{Buffer, Device, Dims, Error, Result, Shape, Stream};

use super::problem::{check_fits, chosen_size};
use super::{
    About, Array, Checked, Element, Entry, Operation, Prepared, Request, Size, Start, Values,
};

/// The blocks that a kernel's algorithm allows.
#[derive(Clone, Copy)]
pub enum Blocks {
    /// Any extents on the first so many axes.
    Any(usize),
    /// Only the default, which its tiles are built for.
    Fixed,
}

/// One kernel of the operation `O`: a rung of its ladder.
pub struct Rung<O: Operation> {
    pub name: &'static str,
    pub idea: &'static str,
    pub block: [u32; 3],
    pub blocks: Blocks,
    pub launch: fn(&mut Job<O>) -> Result,
}

/// What a rung's launch has to work with.
pub struct Job<O: Operation> {
    pub size: Vec<usize>,
    pub inputs: Vec<Buffer<O::Input>>,
    pub output: Buffer<O::Output>,
    pub stream: Stream,
    block: Dims,
    grid: Option<Dims>,
    idle_threads: Option<u64>,
}

impl<O: Operation> Job<O> {
    /// A launch with a thread for each of `threads`, unless the user chose the grid.
    pub fn covering(&mut self, threads: impl Into<Dims>) -> Shape {
        let threads = threads.into();
        let shape = match self.grid {
            Some(grid) => Shape::new(grid, self.block),
            None => Shape::covering(threads, self.block),
        };
        let working =
            |axis: usize| threads.0[axis].min(shape.grid[axis].saturating_mul(shape.block[axis]));
        let idle = shape
            .threads()
            .saturating_sub(Dims([0, 1, 2].map(working)).count());
        self.idle_threads.get_or_insert(idle);
        shape
    }
}

impl<O: Operation> Rung<O> {
    fn chosen_block(&self, request: &Request) -> Result<Dims> {
        let (name, default) = (self.name, Dims(self.block));
        let block = request.block.unwrap_or(default);
        let shape = Shape::new(request.grid.unwrap_or(1.into()), block);
        shape.check()?;
        let problem = match self.blocks {
            Blocks::Fixed if block != default => {
                format!("is built for blocks of {default}, not {block}: leave out --block")
            }
            Blocks::Any(axes) if block.0[axes..].iter().any(|&extent| extent > 1) => format!(
                "reads only its {}, so the threads of a block of {block} would repeat each \
                 other's work: use a {axes}-D block",
                ["x index", "x and y indices"][axes - 1]
            ),
            _ if u64::from(shape.grid[0]) * u64::from(block.0[0]) > 1 << 32 => {
                "numbers its threads with a `u32`: use a smaller grid".to_owned()
            }
            _ => return Ok(block),
        };
        Err(Error::BadInput(format!("`{name}` {problem}")))
    }
}

impl<O: Operation> Entry for Rung<O> {
    fn about(&self) -> About {
        About {
            name: self.name,
            idea: self.idea,
            size_form: O::SIZE,
            default_size: Size(O::DEFAULT_SIZE.to_vec()),
            default_block: Dims(self.block),
            input: (O::Input::DTYPE, O::Input::CHANNELS),
            is_long_sum: O::IS_LONG_SUM,
        }
    }

    fn prepare(&'static self, device: &Device, request: &Request) -> Result<Box<dyn Prepared>> {
        let block = self.chosen_block(request)?;
        let size = chosen_size::<O>(self.name, request)?;
        check_fits::<O>(self.name, &size, device)?;

        let extents = O::input_extents(&size);
        let values: Vec<Vec<O::Input>> = if request.inputs.is_empty() {
            let mut rng = Rng::with_seed(request.seed);
            let random = |extents: &Vec<usize>| {
                let len: usize = extents.iter().product();
                (0..len)
                    .map(|_| O::Input::random(&mut rng, request.values))
                    .collect()
            };
            extents.iter().map(random).collect()
        } else {
            let elements = |array: &Array| bytemuck::pod_collect_to_vec(&array.bytes);
            request.inputs.iter().map(elements).collect()
        };

        let output_extents = O::output_extents(&size);
        let (output, in_place) = match O::START {
            Start::Poisoned => (device.output(&output_extents[..])?, 0),
            Start::Input => {
                let image = device.upload(bytemuck::cast_slice(&values[0]))?;
                (image.shaped(&output_extents[..])?, 1)
            }
        };
        let inputs = (values.iter().zip(&extents).skip(in_place))
            .map(|(values, extents)| device.upload(values)?.shaped(&extents[..]))
            .collect::<Result<_>>()?;
        let job = Job {
            size,
            inputs,
            output,
            stream: device.stream()?,
            block,
            grid: request.grid,
            idle_threads: None,
        };
        Ok(Box::new(Ready {
            rung: self,
            job,
            values,
            is_exact: request.values == Values::SmallIntegers && O::IS_LONG_SUM,
        }))
    }
}

struct Ready<O: Operation> {
    rung: &'static Rung<O>,
    job: Job<O>,
    values: Vec<Vec<O::Input>>,
    is_exact: bool,
}

impl<O: Operation> Prepared for Ready<O> {
    fn size(&self) -> Size {
        Size(self.job.size.clone())
    }

    fn bytes(&self) -> u64 {
        let read: usize = self
            .values
            .iter()
            .map(|input| size_of_val(&input[..]))
            .sum();
        (read + self.job.output.len() * size_of::<O::Output>()) as u64
    }

    fn flops(&self) -> u64 {
        O::flops(&self.job.size)
    }

    fn stream(&self) -> &Stream {
        &self.job.stream
    }

    fn launch(&mut self) -> Result {
        (self.rung.launch)(&mut self.job)
    }

    fn idle_threads(&self) -> u64 {
        self.job.idle_threads.unwrap_or_default()
    }

    fn check(&self) -> Result<Checked> {
        let actual = self.job.output.download()?;
        let start = Instant::now();
        let expected = O::reference(&self.job.size, &self.values);
        let reference_time = start.elapsed();
        Ok(Checked {
            comparison: expected.compare(&actual, self.job.output.extents(), self.is_exact)?,
            reference_time,
        })
    }

    fn output(&self) -> Result<Array> {
        Ok(Array::of(
            &self.job.output.download()?,
            self.job.output.extents(),
        ))
    }
}
