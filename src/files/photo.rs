//! PNG and JPEG photos as arrays of height x width x channels.

use std::io::Cursor;
use std::path::Path;

use host::catalogue::Array;
use image::{DynamicImage, ExtendedColorType, ImageDecoder, ImageFormat, ImageReader, ImageResult};
use warplab_runtime::Result;

use super::cannot;

/// A 16,384 x 16,384 photo fits.
const MAX_PIXELS: u64 = 1 << 28;

pub(super) struct Photo {
    /// Height x width if it is grey, and height x width x 3 if not.
    pub pixels: Array,
    pub alpha: Option<Vec<u8>>,
}

pub(super) fn decode(bytes: &[u8], path: &Path) -> Result<Photo> {
    let image = upright(bytes).map_err(|error| {
        cannot(
            "read",
            path,
            format!("{error}. An input is a PNG or JPEG photo, or a .npy array"),
        )
    })?;
    let Some(image) = image else {
        return Err(cannot(
            "read",
            path,
            format!("it has over {MAX_PIXELS} pixels: scale it down"),
        ));
    };
    let mut shape = vec![image.height() as usize, image.width() as usize];
    let alpha = |image: &DynamicImage| {
        image
            .to_luma_alpha8()
            .pixels()
            .map(|pixel| pixel[1])
            .collect()
    };
    let alpha = image.color().has_alpha().then(|| alpha(&image));
    let bytes = if image.color().has_color() {
        shape.push(3);
        image.into_rgb8().into_raw()
    } else {
        image.into_luma8().into_raw()
    };
    let name = path.display().to_string();
    Ok(Photo {
        pixels: Array {
            name,
            dtype: "u8",
            shape,
            bytes,
        },
        alpha,
    })
}

/// The photo as a viewer shows it, unless it is too large.
fn upright(bytes: &[u8]) -> ImageResult<Option<DynamicImage>> {
    let mut decoder = ImageReader::new(Cursor::new(bytes))
        .with_guessed_format()?
        .into_decoder()?;
    let (width, height) = decoder.dimensions();
    if u64::from(width) * u64::from(height) > MAX_PIXELS {
        return Ok(None);
    }
    let orientation = decoder.orientation()?;
    let mut image = DynamicImage::from_decoder(decoder)?;
    image.apply_orientation(orientation);
    Ok(Some(image))
}

/// A JPEG cannot hold `alpha`.
pub(super) fn write(pixels: &Array, alpha: Option<&[u8]>, path: &Path) -> Result {
    let (height, width, channels) = match (pixels.dtype, &pixels.shape[..]) {
        ("u8", &[height, width]) => (height, width, 1),
        ("u8", &[height, width, 3]) => (height, width, 3),
        (dtype, shape) => {
            let cause =
                format!("the result, {dtype} of shape {shape:?}, is no image: save it as .npy");
            return Err(cannot("write", path, cause));
        }
    };
    let format = ImageFormat::from_path(path).map_err(|error| cannot("write", path, error))?;
    let alpha = alpha.filter(|alpha| format == ImageFormat::Png && alpha.len() == height * width);
    let mut bytes = Vec::new();
    for (index, pixel) in pixels.bytes.chunks(channels).enumerate() {
        bytes.extend(pixel.iter().chain(alpha.map(|alpha| &alpha[index])));
    }
    let color = match (channels, alpha) {
        (1, None) => ExtendedColorType::L8,
        (1, Some(_)) => ExtendedColorType::La8,
        (_, None) => ExtendedColorType::Rgb8,
        (_, Some(_)) => ExtendedColorType::Rgba8,
    };
    let mut encoded = Cursor::new(Vec::new());
    image::write_buffer_with_format(
        &mut encoded,
        &bytes,
        width as u32,
        height as u32,
        color,
        format,
    )
    .map_err(|error| cannot("write", path, error))?;
    super::write_whole(path, encoded.get_ref())
}
