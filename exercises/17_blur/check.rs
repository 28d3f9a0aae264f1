use warplab_runtime::grading::*;

pub fn check(device: &Device, trial: &Trial) -> Result {
    let [width, height] = trial.size();
    let pixels = trial.bytes(width * height);
    let image = device.upload(&pixels)?.shaped([height, width])?;
    let mut blurred = device.output([height, width])?;
    device.launch(
        kernels::box_blur,
        Shape::covering((width, height), (16, 16)),
        (&image, &mut blurred),
    )?;
    let mut expected = Vec::new();
    for y in 0..height {
        for x in 0..width {
            let rows = pixels.chunks(width).take(y + 2).skip(y.max(1) - 1);
            let near: Vec<&u8> = rows
                .flat_map(|row| row.iter().take(x + 2).skip(x.max(1) - 1))
                .collect();
            expected.push(
                (near.iter().map(|&&pixel| pixel as usize).sum::<usize>() / near.len()) as u8,
            );
        }
    }
    blurred.check(&expected)?;
    Ok(())
}
