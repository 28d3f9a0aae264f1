//! Texture and surface objects.

use warplab_sim::{AddressMode, Filter, Sampling, Storage, Texels};

use super::array::{self, FOR_SURFACES};
use crate::call::Call;
use crate::failure::{Failure, Result, require};
use crate::state::{Handle, Object, ResourceDescription, TextureDescription};

/// In the order of the driver's enums.
const ADDRESS_MODES: [AddressMode; 4] = {
    use AddressMode::*;
    [Wrap, Clamp, Mirror, Border]
};
const FILTERS: [Filter; 2] = [Filter::Point, Filter::Linear];

const READ_AS_INTEGER: u32 = 1;
const NORMALIZED_COORDINATES: u32 = 2;
const SRGB: u32 = 16;

impl Call<'_> {
    pub fn texture_create(&mut self, out: u64, resource: u64, texture: u64, view: u64) -> Result {
        let context = self.context()?;
        require(out != 0, "the pointer for a result is null")?;
        if view != 0 {
            return Err(Failure::lacks("views of a texture's resource"));
        }
        let (resource, texture) = (self.client.get(resource)?, self.client.get(texture)?);
        let (texels, start) = self.texels(resource)?;
        let sampling = self.sampling(texture, &texels)?;
        let handle = self.driver.machine.create_texture(texels, sampling)?;
        let object = Object {
            context,
            start,
            resource,
            texture: Some(texture),
        };
        self.driver.objects.insert(handle, object);
        self.put(out, handle)
    }

    pub fn surface_create(&mut self, out: u64, resource: u64) -> Result {
        let context = self.context()?;
        require(out != 0, "the pointer for a result is null")?;
        let resource: ResourceDescription = self.client.get(resource)?;
        let (texels, start) = self.texels(resource)?;
        let array = self.driver.arrays.all.get(&resource[1]);
        if array.is_some_and(|array| array.description[4] as u32 & FOR_SURFACES == 0) {
            let note = "a surface's array should be made with the flag CUDA_ARRAY3D_SURFACE_LDST";
            self.session.note(note.to_owned());
        }
        let handle = self.driver.machine.create_surface(texels)?;
        let object = Object {
            context,
            start,
            resource,
            texture: None,
        };
        self.driver.objects.insert(handle, object);
        self.put(out, handle)
    }

    /// The texels of a `CUDA_RESOURCE_DESC`, and the start of the allocation that holds them.
    fn texels(&mut self, resource: ResourceDescription) -> Result<(Texels, u64)> {
        let [kind, address, format, width, height, pitch, .., flags] = resource;
        require(flags as u32 == 0, "a resource's flags must be 0")?;
        let (storage, format) = match kind as u32 {
            0 => {
                require(address != 0, "a resource's array is null")?;
                let texels = &self.driver.arrays.get(address)?.texels;
                return Ok((texels.clone(), texels.address));
            }
            1 => return Err(Failure::lacks("mipmaps")),
            2 => (Storage::Linear, array::format(format)?),
            3 => (Storage::Pitched, array::format(format)?),
            _ => return Err(Failure::invalid("there is no such type of resource")),
        };
        let found = (self.driver.find(address)).map(|(own, at)| (own.start, at, own.bytes - at));
        let (start, offset, room) = found.ok_or_else(|| {
            Failure::invalid("a texture's pointer is not in device memory; was it freed?")
        })?;
        let (extents, pitch) = match storage {
            // Its size is given in bytes.
            Storage::Linear => (vec![width / format.bytes().max(1)], 0),
            _ => (vec![width, height], pitch),
        };
        let texels = Texels {
            storage,
            address: self.mirror(start)? + offset,
            format,
            extents,
            pitch,
        };
        texels.check()?;
        // NVIDIA's driver makes both of these.
        if texels.bytes() > room {
            let note =
                "a texture reaches past the end of its allocation: check its extents and its pitch";
            self.session.note(note.to_owned());
        }
        if storage == Storage::Pitched && texels.row_bytes() > pitch {
            let note =
                "a texture's rows overlap: its pitch counts bytes, and its width counts texels";
            self.session.note(note.to_owned());
        }
        Ok((texels, start))
    }

    fn sampling(&self, texture: TextureDescription, texels: &Texels) -> Result<Sampling> {
        let [
            x,
            y,
            z,
            filter,
            flags,
            _,
            _,
            _,
            _,
            _,
            red,
            green,
            blue,
            alpha,
            ..,
        ] = texture;
        let modes = [x, y, z].map(|mode| ADDRESS_MODES.get(mode as usize).copied());
        let ([Some(x), Some(y), Some(z)], Some(&filter)) = (modes, FILTERS.get(filter as usize))
        else {
            return Err(Failure::invalid("there is no such address mode or filter"));
        };
        if flags & SRGB != 0 {
            return Err(Failure::lacks("sRGB textures"));
        }
        let is_normalized = flags & NORMALIZED_COORDINATES != 0;
        // A description of zeros asks to wrap. Where a driver cannot, it clamps and says nothing.
        let allowed = |mode: AddressMode| match mode.repeats() && !is_normalized {
            true => AddressMode::Clamp,
            false => mode,
        };
        let asked = &[x, y, z][..texels.extents.len()];
        if texels.extents.len() == 1 && y == AddressMode::Border && filter == Filter::Linear {
            let note = "a texture of one dimension blends every sample with its border: set addressMode[1] to clamp";
            self.session.note(note.to_owned());
        }
        if texels.storage != Storage::Linear
            && !is_normalized
            && asked.contains(&AddressMode::Mirror)
        {
            let note = "a texture clamps, since it can mirror only with normalised coordinates";
            self.session.note(note.to_owned());
        }
        Ok(Sampling {
            filter,
            address_modes: [x, y, z].map(allowed),
            is_normalized,
            reads_integers: flags & READ_AS_INTEGER != 0,
            border: [red, green, blue, alpha].map(f32::from_bits),
        })
    }

    fn object(&self, handle: Handle, is_surface: bool) -> Result<&Object> {
        self.context()?;
        let found = self.driver.objects.get(&handle);
        let found = found.filter(|object| object.texture.is_none() == is_surface);
        found.ok_or_else(|| Failure::invalid("there is no such object; was it destroyed?"))
    }

    pub fn object_destroy(&mut self, handle: Handle, is_surface: bool) -> Result {
        // Programs destroy handles that they never filled in.
        if handle != 0 {
            self.object(handle, is_surface)?;
            self.driver.objects.remove(&handle);
            self.driver.machine.destroy_object(handle);
        }
        Ok(())
    }

    pub fn object_resource(&mut self, out: u64, handle: Handle, is_surface: bool) -> Result {
        self.put(out, self.object(handle, is_surface)?.resource)
    }

    pub fn texture_describe(&mut self, out: u64, handle: Handle) -> Result {
        self.put(out, self.object(handle, false)?.texture.unwrap_or_default())
    }
}
