use warplab_runtime::grading::*;

pub fn check(device: &Device, trial: &Trial) -> Result {
    let [width, height] = trial.size();
    let pixels = trial.bytes(width * height);
    let expected: Vec<u8> = pixels.iter().map(|pixel| !pixel).collect();
    let negative = crate::host::inverted(device, &pixels, width, height)?;
    trial.same(&negative, &expected, [height, width])?;
    trial.require_stored(pixels.len())
}
