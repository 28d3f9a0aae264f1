//! NumPy's `.npy` arrays.

use std::io;
use std::path::Path;

use host::catalogue::Array;
use npyz::{AutoSerialize, DType, NpyFile, Order, TypeChar, WriteOptions, WriterBuilder};
use warplab_runtime::Result;

use super::{cannot, dtype, with_dtype};

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";

/// Reads an array in either order and either byte order.
pub fn read(path: &Path) -> Result<Array> {
    decode(&super::read(path)?, path)
}

pub(super) fn decode(bytes: &[u8], path: &Path) -> Result<Array> {
    if !bytes.starts_with(MAGIC) {
        return Err(cannot(
            "read",
            path,
            "it is not a .npy file: save one array with `numpy.save`",
        ));
    }
    let broken = |error: io::Error| {
        cannot(
            "read",
            path,
            format!("it is damaged ({error}): save it again"),
        )
    };
    let file = NpyFile::new(bytes).map_err(broken)?;
    let dtype = dtype_of(&file.dtype()).ok_or_else(|| {
        let cause = format!(
            "its dtype is {}: convert it to integers or floats",
            file.dtype().descr()
        );
        cannot("read", path, cause)
    })?;
    let shape: Vec<usize> = file.shape().iter().map(|&extent| extent as usize).collect();
    let size = dtype::size(dtype);
    let needed = shape
        .iter()
        .try_fold(size, |bytes, &extent| bytes.checked_mul(extent));
    if needed.is_none_or(|needed| needed > bytes.len()) {
        return Err(cannot(
            "read",
            path,
            format!("it is too short for its shape {shape:?}: save it again"),
        ));
    }
    let order = file.order();
    let bytes: Vec<u8> = with_dtype!(dtype, half::f16, T => {
        bytemuck::cast_slice(&file.into_vec::<T>().map_err(broken)?).to_vec()
    });
    Ok(Array {
        name: path.display().to_string(),
        dtype,
        bytes: if order == Order::Fortran {
            row_major(&bytes, &shape, size)
        } else {
            bytes
        },
        shape,
    })
}

fn dtype_of(dtype: &DType) -> Option<&'static str> {
    let DType::Plain(plain) = dtype else {
        return None;
    };
    let letter = match plain.type_char() {
        TypeChar::Uint => 'u',
        TypeChar::Int => 'i',
        TypeChar::Float => 'f',
        _ => return None,
    };
    dtype::named(&format!("{letter}{}", plain.size_field().checked_mul(8)?)).ok()
}

fn row_major(column_major: &[u8], shape: &[usize], size: usize) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(column_major.len());
    for mut index in 0..column_major.len() / size {
        let mut source = 0;
        for &extent in shape.iter().rev() {
            source = source * extent + index % extent;
            index /= extent;
        }
        bytes.extend_from_slice(&column_major[source * size..][..size]);
    }
    bytes
}

pub fn write(array: &Array, path: &Path) -> Result {
    let bytes = with_dtype!(array.dtype, half::f16, T => encode::<T>(array));
    super::write_whole(path, &bytes.map_err(|error| cannot("write", path, error))?)
}

fn encode<T: AutoSerialize + bytemuck::Pod>(array: &Array) -> io::Result<Vec<u8>> {
    let shape: Vec<u64> = array.shape.iter().map(|&extent| extent as u64).collect();
    let mut bytes = Vec::new();
    let mut writer = WriteOptions::<T>::new()
        .default_dtype()
        .shape(&shape)
        .writer(&mut bytes)
        .begin_nd()?;
    writer.extend(bytemuck::pod_collect_to_vec::<u8, T>(&array.bytes))?;
    writer.finish()?;
    Ok(bytes)
}
