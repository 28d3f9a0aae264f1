//! A simulated card: its memory, its loaded modules and its launches.

use std::sync::Arc;

use warplab_ptx::{StateSpace, Symbol, Variable};
use warplab_report::{Report, Space};

use crate::capability::Capability;
use crate::error::Error;
use crate::execute::{self, Kernel};
use crate::launch::{Buffer, Launch, Options, Signature};
use crate::limits;
use crate::loading::{self, has_allocation};
use crate::memory::{Memory, address, widen};
use crate::module::Module;
use crate::names;
use crate::texture::{Object, Sampling, Texels};
use crate::validate::ValidLaunch;

/// A simulated card.
#[derive(Default)]
pub struct Machine {
    memory: Memory,
    capability: Option<Capability>,
}

/// A module whose variables have their place on one [`Machine`].
#[derive(Clone, Debug)]
pub struct LoadedModule {
    pub(crate) module: Module,
    /// The address of each of the module's variables; 0 for one that has no allocation.
    pub(crate) addresses: Arc<[u64]>,
    pub(crate) capability: Capability,
}

impl Machine {
    /// It has the limits of an H100, and loads a module for any target.
    pub fn new() -> Self {
        Self::default()
    }

    /// It has the limits of such a card, and loads only the modules that the card would.
    pub fn with_capability(capability: Capability) -> Self {
        Self {
            capability: Some(capability),
            ..Self::default()
        }
    }

    /// Gives the address of new, uninitialised global memory.
    pub fn allocate(&mut self, bytes: u64) -> Result<u64, Error> {
        self.memory.allocate(bytes, Space::Global)
    }

    /// Keeps later allocations out of the lowest `bytes` of addresses, and gives the places there
    /// that [`allocate_at`](Self::allocate_at) takes. A host can then map memory at the same address.
    pub fn reserve_addresses(&mut self, bytes: u64) -> Vec<u64> {
        let places = (self.memory.made..address::ALLOCATIONS)
            .map(|number| address::of_allocation(number, Space::Global));
        let places = Vec::from_iter(places.take_while(|&start| start < bytes));
        self.memory.made += places.len() as u64;
        places
    }

    /// Like [`allocate`](Self::allocate), at a reserved place that is free.
    pub fn allocate_at(&mut self, place: u64, bytes: u64) -> Result<(), Error> {
        let elsewhere = self.allocate(bytes)?;
        let allocations = &mut self.memory.allocations;
        let moved = allocations.remove(&elsewhere).map(|moved| (place, moved));
        allocations.extend(moved);
        Ok(())
    }

    /// Frees the allocation that starts at `address`, if one does.
    pub fn free(&mut self, address: u64) {
        self.memory.allocations.remove(&address);
    }

    pub fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), Error> {
        self.memory.write(address, bytes)
    }

    pub fn read(&self, address: u64, bytes: &mut [u8]) -> Result<(), Error> {
        let (start, range) = self.memory.locate(address, bytes.len() as u64)?;
        bytes.copy_from_slice(&self.memory.allocations[&start].bytes[range]);
        Ok(())
    }

    /// Fills memory with `pattern`, over and over, and marks it uninitialised.
    pub fn poison(&mut self, address: u64, bytes: u64, pattern: &[u8]) -> Result<(), Error> {
        let (allocation, range) = self.memory.part(address, bytes)?;
        allocation.initialized.clear(widen(&range));
        let tile = pattern.repeat(4096_usize.div_ceil(pattern.len().max(1)));
        if !tile.is_empty() {
            for chunk in allocation.bytes[range].chunks_mut(tile.len()) {
                chunk.copy_from_slice(&tile[..chunk.len()]);
            }
        }
        Ok(())
    }

    /// Copies within the card. Bytes that were uninitialised stay so in the copy.
    pub fn copy(&mut self, to: u64, from: u64, bytes: u64) -> Result<(), Error> {
        self.memory.copy(to, from, bytes)
    }

    /// Gives the handle of a new texture object. An array is an ordinary allocation here.
    pub fn create_texture(&mut self, texels: Texels, sampling: Sampling) -> Result<u64, Error> {
        texels.check()?;
        self.create_object(texels, Some(sampling))
    }

    /// Gives the handle of a new surface object.
    pub fn create_surface(&mut self, texels: Texels) -> Result<u64, Error> {
        texels.check()?;
        if !texels.fits_a_surface() {
            return Err(Error::BadRequest(format!(
                "a surface needs a CUDA array, and one of one dimension can be at most {} wide",
                Texels::MAX_SURFACE_WIDTH
            )));
        }
        self.create_object(texels, None)
    }

    fn create_object(&mut self, texels: Texels, sampling: Option<Sampling>) -> Result<u64, Error> {
        // A driver lets the texels run past their allocation. A read there is a finding.
        self.memory.locate(texels.address, 1)?;
        Ok(self.memory.textures.add(Object { texels, sampling }))
    }

    /// Destroys a texture or a surface object, and leaves its memory.
    pub fn destroy_object(&mut self, handle: u64) {
        self.memory.textures.remove(handle);
    }

    /// Allocates and initialises the module's variables, which live until it is unloaded.
    pub fn load(&mut self, module: &Module) -> Result<LoadedModule, Error> {
        let ptx = &module.0.ptx;
        loading::check(ptx, self.capability)?;
        let addresses = ptx.variables.iter().map(|variable| self.place(variable));
        let addresses = addresses.collect::<Result<Arc<[u64]>, _>>()?;
        for (variable, &start) in ptx.variables.iter().zip(&*addresses) {
            if start != 0 {
                self.initialize(variable, start, &addresses)?;
            }
        }
        Ok(LoadedModule {
            module: module.clone(),
            addresses,
            capability: self.capability.unwrap_or_default(),
        })
    }

    /// Frees the module's variables.
    pub fn unload(&mut self, module: LoadedModule) {
        module.addresses.iter().for_each(|&start| self.free(start));
    }

    /// How many such blocks one multiprocessor of an H100 holds at once, as far as threads and shared
    /// memory decide. Only ptxas knows the registers, which may allow fewer.
    pub fn blocks_per_multiprocessor(threads: u32, shared_bytes: u64) -> u64 {
        let warps = u64::from(threads.div_ceil(32).max(1));
        let reserved = limits::RESERVED_SHARED_BYTES;
        let all = Capability::default().max_shared_bytes() + reserved;
        let by_memory = all / shared_bytes.saturating_add(reserved);
        (64 / warps).min(by_memory).min(32)
    }

    /// The address and size of a global or constant variable, by its PTX symbol.
    pub fn variable(&self, module: &LoadedModule, symbol: &str) -> Option<(u64, u64)> {
        let variables = module.module.0.ptx.variables.iter();
        let mut placed = variables.zip(&*module.addresses);
        let (variable, &address) = placed.find(|(v, at)| v.name == symbol && **at != 0)?;
        Some((address, variable.size))
    }

    /// Validates a launch, and [runs](Self::run) it.
    pub fn launch(
        &mut self,
        module: &LoadedModule,
        kernel: &str,
        launch: &Launch,
        options: &Options,
    ) -> Result<Report, Error> {
        let signature = module.module.signature(kernel);
        let signature = signature.ok_or_else(|| module.module.no_such_kernel(kernel))?;
        let max_shared_bytes = module.capability.max_shared_bytes();
        let launch = ValidLaunch::new(signature, launch.clone(), max_shared_bytes)?;
        self.run(module, &launch, options)
    }

    /// Runs a kernel to its end. Its bugs are the report's findings, not errors.
    pub fn run(
        &mut self,
        module: &LoadedModule,
        launch: &ValidLaunch,
        options: &Options,
    ) -> Result<Report, Error> {
        let (loaded, module, signature) = (module, &module.module, launch.signature());
        let index = module.kernel(&signature.symbol);
        let index = index.ok_or_else(|| module.no_such_kernel(&signature.symbol))?;
        launch.check_together(loaded.capability.number(), resident_blocks(launch))?;
        for buffer in &launch.buffers {
            self.check_buffer(signature, buffer)
                .map_err(Error::BadRequest)?;
        }
        let kernel = Kernel {
            ptx: &module.0.ptx,
            program: module.program(index)?,
            signature,
            variables: &loaded.addresses,
        };
        execute::run(&mut self.memory, kernel, launch, options)
    }

    /// Fails if `buffer` does not describe an allocation of this machine.
    fn check_buffer(&self, signature: &Signature, buffer: &Buffer) -> Result<(), String> {
        let Some(parameter) = signature.parameters.get(buffer.parameter) else {
            let kernel = &signature.name;
            return Err(format!("`{kernel}` has no parameter {}", buffer.parameter));
        };
        let needed = buffer.must_write.as_ref().map_or(0, |bytes| bytes.end);
        let problem = match self.memory.locate(buffer.address, needed) {
            Err(error) => error.to_string(),
            Ok((start, _)) if start != buffer.address => "no allocation starts there".into(),
            Ok(_) if buffer.element.size == 0 => "its elements have no size".into(),
            Ok(_) => return Ok(()),
        };
        Err(format!("the buffer for `{}`: {problem}", parameter.name))
    }

    fn place(&mut self, variable: &Variable) -> Result<u64, Error> {
        if !has_allocation(variable) {
            return Ok(0);
        }
        let space = match variable.space {
            StateSpace::Constant => Space::Constant,
            _ => Space::Global,
        };
        let address = self.memory.allocate(variable.size, space)?;
        let (allocation, all) = self.memory.part(address, variable.size)?;
        allocation.initialized.set(widen(&all));
        allocation.variable = Some((names::of_variable(variable), names::element_of(variable)));
        Ok(address)
    }

    fn initialize(&mut self, variable: &Variable, start: u64, all: &[u64]) -> Result<(), Error> {
        for (offset, bytes) in &variable.initializer.pieces {
            self.write(start + offset, bytes)?;
        }
        for initial in &variable.initializer.addresses {
            let target = match initial.symbol {
                Some(Symbol::Function(index)) => address::of_function(index),
                Some(Symbol::Variable(index)) if all[index] != 0 => all[index],
                _ => {
                    let feature = format!("the address of `{}` in an initialiser", initial.name);
                    return Err(Error::unsupported(variable.line, feature));
                }
            };
            let bits = target.wrapping_add_signed(initial.addend) & initial.mask;
            let bytes = (bits >> initial.mask.trailing_zeros()).to_le_bytes();
            self.write(start + initial.offset, &bytes[..initial.bytes])?;
        }
        Ok(())
    }
}

/// How many of a launch's blocks an H100 holds at once.
fn resident_blocks(launch: &ValidLaunch) -> u64 {
    let shared = launch.signature().static_shared_bytes + u64::from(launch.dynamic_shared_bytes);
    let each = Machine::blocks_per_multiprocessor(launch.block.iter().product(), shared);
    u64::from(limits::MULTIPROCESSORS) * each
}
