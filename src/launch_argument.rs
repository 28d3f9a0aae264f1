//! One ARG of `warplab launch`, which fills one PTX parameter.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use host::catalogue::{Array, Size};
use warplab_runtime::sim::Parameter;
use warplab_runtime::{Buffer, Device, Error, Plain, Result, Untyped};

use crate::files::{self, dtype, npy, with_dtype};

pub const FORMS: &str = "\
One ARG fills one PTX parameter:
  i32:7, u64:7, f32:0.5, ...  a scalar
  bytes:0000803f07000000      a struct, as its bytes in hexadecimal
  in:a.npy                    a pointer to a copy of that array
  inout:a.npy:result.npy      the same, saved afterwards
  out:f32:1000:c.npy          a pointer to elements that the kernel must all write, saved afterwards;
                              76x62 in place of 1000 gives rows and columns";

pub enum LaunchArgument {
    Value {
        dtype: &'static str,
        bytes: Vec<u8>,
    },
    Array {
        contents: Array,
        save_to: Option<PathBuf>,
    },
    Output {
        dtype: &'static str,
        shape: Vec<usize>,
        save_to: PathBuf,
    },
}

/// Downloads a buffer to its file.
pub type Save = Box<dyn FnOnce() -> Result>;

impl LaunchArgument {
    /// Reads the argument and its file, and makes sure that its result can be saved.
    pub fn read(text: &str) -> Result<Self> {
        let malformed = || Error::BadInput(format!("cannot read the argument `{text}`.\n{FORMS}"));
        let (kind, rest) = text.split_once(':').ok_or_else(malformed)?;
        let writable =
            |path: &str| files::check_writable(Path::new(path)).map(|()| PathBuf::from(path));
        match kind.trim().to_lowercase().as_str() {
            "in" => Ok(Self::Array {
                contents: npy::read(Path::new(rest))?,
                save_to: None,
            }),
            "inout" => {
                // A path may hold a colon, so the first file's ending is the better guide.
                let after_npy = rest
                    .to_ascii_lowercase()
                    .find(".npy:")
                    .map(|at| at + ".npy".len());
                let colon = after_npy.or(rest.find(':')).ok_or_else(malformed)?;
                Ok(Self::Array {
                    contents: npy::read(Path::new(&rest[..colon]))?,
                    save_to: Some(writable(&rest[colon + 1..])?),
                })
            }
            "out" => {
                let &[name, shape, path] = &rest.splitn(3, ':').collect::<Vec<&str>>()[..] else {
                    return Err(malformed());
                };
                Ok(Self::Output {
                    dtype: dtype::named(name)?,
                    shape: shape.parse::<Size>()?.0,
                    save_to: writable(path)?,
                })
            }
            "bytes" => Ok(Self::Value {
                dtype: "bytes",
                bytes: hex::decode(rest.trim()).map_err(|_| malformed())?,
            }),
            name => {
                let dtype = dtype::named(name).map_err(|_| malformed())?;
                let bytes = with_dtype!(dtype, half::f16, T => scalar::<T>(rest.trim()));
                let bytes = bytes.ok_or_else(|| {
                    Error::BadInput(format!(
                        "in the argument `{text}`, `{rest}` is not a valid {dtype}"
                    ))
                })?;
                Ok(Self::Value { dtype, bytes })
            }
        }
    }

    pub fn saved_to(&self) -> Option<&Path> {
        match self {
            Self::Value { .. } => None,
            Self::Array { save_to, .. } => save_to.as_deref(),
            Self::Output { save_to, .. } => Some(save_to),
        }
    }

    /// Refuses an integer for a float, and the other way round: the sizes alone would let it pass.
    pub fn check_kind(&self, parameter: &Parameter) -> Result {
        let Self::Value { dtype, .. } = self else {
            return Ok(());
        };
        let kinds = (dtype.chars().next(), parameter.ptx_type.chars().next());
        match kinds {
            (Some('i' | 'u'), Some('f')) | (Some('f'), Some('s' | 'u')) if *dtype != "f16" => {
                Err(Error::BadInput(format!(
                    "the parameter `{}` has the type {}, and its argument has {dtype}: pass the \
                     type that the kernel declares",
                    parameter.name, parameter.ptx_type
                )))
            }
            _ => Ok(()),
        }
    }

    /// Puts it on the device and among `arguments`.
    pub fn add_to(&self, arguments: &mut Untyped, device: &Device) -> Result<Option<Save>> {
        match self {
            Self::Value { bytes, .. } => {
                arguments.bytes(bytes);
                Ok(None)
            }
            Self::Array { contents, save_to } => with_dtype!(contents.dtype, u16, T => {
                let values: Vec<T> = bytemuck::pod_collect_to_vec(&contents.bytes);
                let buffer = device.upload(&values)?.shaped(&contents.shape[..])?;
                Ok(add_buffer(arguments, buffer, contents.dtype, save_to.clone()))
            }),
            Self::Output {
                dtype,
                shape,
                save_to,
            } => with_dtype!(*dtype, u16, T => {
                let buffer = device.output::<T>(&shape[..])?;
                Ok(add_buffer(arguments, buffer, dtype, Some(save_to.clone())))
            }),
        }
    }
}

fn scalar<T: FromStr + bytemuck::Pod>(text: &str) -> Option<Vec<u8>> {
    let value: T = text.replace('_', "").parse().ok()?;
    Some(bytemuck::bytes_of(&value).to_vec())
}

fn add_buffer<T: Plain + bytemuck::Pod>(
    arguments: &mut Untyped,
    mut buffer: Buffer<T>,
    dtype: &'static str,
    save_to: Option<PathBuf>,
) -> Option<Save> {
    arguments.buffer_mut(&mut buffer);
    let path = save_to?;
    Some(Box::new(move || {
        let result = Array {
            name: path.display().to_string(),
            dtype,
            shape: buffer.extents().to_vec(),
            bytes: bytemuck::cast_slice(&buffer.download()?).to_vec(),
        };
        npy::write(&result, &path)
    }))
}
