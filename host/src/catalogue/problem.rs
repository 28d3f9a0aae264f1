//! The size that a request means, and whether it fits.

use thousands::Separable;
use warplab_runtime::{Device, DeviceKind, Error, Result, free_host_bytes};

use super::{Operation, Request, Size};

/// Keeps every index, and the threads past the last one, inside a `u32`.
const MAX_ELEMENTS: usize = 1 << 31;

/// The simulator's buffers with their shadow, as a multiple of the buffers alone.
const SIMULATOR_MEMORY_FACTOR: f64 = 5.0;

pub(super) fn chosen_size<O: Operation>(kernel: &str, request: &Request) -> Result<Vec<usize>> {
    let axes = O::DEFAULT_SIZE.len();
    let asked = match request.size.as_ref().map(|size| &size.0[..]) {
        None => None,
        Some(&[side]) => Some(vec![side; axes]),
        Some(size) if size.len() == axes => Some(size.to_vec()),
        Some(size) => {
            return Err(Error::BadInput(format!(
                "the size of `{kernel}` is {}, such as {}, not {}",
                O::SIZE,
                Size(O::DEFAULT_SIZE.to_vec()),
                Size(size.to_vec())
            )));
        }
    };
    if request.inputs.is_empty() {
        return Ok(asked.unwrap_or_else(|| O::DEFAULT_SIZE.to_vec()));
    }
    let size = size_of_inputs::<O>(kernel, request)?;
    if asked.is_some_and(|asked| asked != size) {
        let size = Size(size);
        return Err(Error::BadInput(format!(
            "the input's size is {size}: leave out --size"
        )));
    }
    Ok(size)
}

fn size_of_inputs<O: Operation>(kernel: &str, request: &Request) -> Result<Vec<usize>> {
    let (arrays, usual) = (&request.inputs, O::input_extents(O::DEFAULT_SIZE));
    if arrays.len() != usual.len() {
        return Err(Error::BadInput(format!(
            "`{kernel}` needs --input {} time(s), not {}",
            usual.len(),
            arrays.len()
        )));
    }
    let extents: Vec<Vec<usize>> = (arrays.iter().zip(&usual))
        .map(|(array, usual)| array.extents::<O::Input>(kernel, usual.len()))
        .collect::<Result<_>>()?;
    let size = O::size_of(&extents);
    for ((array, given), needed) in arrays.iter().zip(&extents).zip(O::input_extents(&size)) {
        if *given != needed {
            return Err(Error::BadInput(format!(
                "{} has the shape {given:?}, and beside {} `{kernel}` needs {needed:?}",
                array.name, arrays[0].name
            )));
        }
    }
    Ok(size)
}

/// Refuses a size at once, before any memory is taken.
pub(super) fn check_fits<O: Operation>(kernel: &str, size: &[usize], device: &Device) -> Result {
    let count = |extents: &[usize]| extents.iter().map(|&extent| extent as f64).product::<f64>();
    let inputs: Vec<f64> = O::input_extents(size)
        .iter()
        .map(|extents| count(extents))
        .collect();
    let outputs = count(&O::output_extents(size));
    let buffers = inputs.iter().sum::<f64>() * size_of::<O::Input>() as f64
        + outputs * size_of::<O::Output>() as f64;
    let with_reference = buffers + outputs * size_of::<f64>() as f64;

    let refuse = |reason: String| {
        let size = Size(size.to_vec());
        Err(Error::BadInput(format!(
            "`{kernel}` at {size} {reason}: use a smaller --size"
        )))
    };
    let mut needs = vec![("the host", with_reference, free_host_bytes())];
    match device.info().kind() {
        DeviceKind::Sim => needs[0].1 += buffers * SIMULATOR_MEMORY_FACTOR,
        DeviceKind::Gpu => needs.insert(0, ("the GPU", buffers, device.free_bytes()?)),
    }
    for (place, needed, free) in needs {
        if needed > free as f64 {
            return refuse(format!(
                "does not fit in memory. It needs {:.1} GB on {place}, where {:.1} GB are free",
                needed / 1e9,
                free as f64 / 1e9
            ));
        }
    }
    let mut lengths = inputs
        .into_iter()
        .chain([outputs])
        .chain(size.iter().map(|&n| n as f64));
    if lengths.any(|len| len >= MAX_ELEMENTS as f64) {
        let limit = MAX_ELEMENTS.separate_with_commas();
        return refuse(format!(
            "is past the limit: an array has fewer than {limit} elements"
        ));
    }
    Ok(())
}
