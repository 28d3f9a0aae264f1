//! Contexts: the primary one, those that a program creates, and each thread's stack of them.

use warplab_sim::limits;

use super::device;
use crate::call::Call;
use crate::codes;
use crate::failure::{Failure, Result, require};
use crate::state::{Context, Handle, MemoryKind};

const STACK_LIMIT: u32 = 0;
const HEAP_LIMIT: u32 = 2;
/// What each `CUlimit` is in a new context.
const LIMITS: [u64; 7] = [1024, 1 << 20, limits::HEAP_BYTES, 2, 2048, 64, 0];

#[derive(Clone, Copy)]
pub enum Preference {
    Cache,
    Banks,
}

fn check_flags(flags: u32) -> Result {
    let is_valid = flags <= 0xff && (flags & 7).count_ones() <= 1;
    require(is_valid, "these are not flags of a context")
}

impl Call<'_> {
    pub fn primary_retain(&mut self, out: u64, device: i32) -> Result {
        device::check(device)?;
        require(out != 0, "the pointer for a result is null")?;
        let driver = &mut *self.driver;
        let (handle, holders) = &mut driver.primary;
        // Its handle stays the same for as long as the process runs.
        let handle = *handle.get_or_insert_with(|| driver.contexts.add(Context::default()));
        driver.contexts.all.entry(handle).or_default().flags = driver.primary_flags;
        *holders += 1;
        self.put(out, handle)
    }

    pub fn primary_release(&mut self, device: i32) -> Result {
        device::check(device)?;
        let (Some(handle), holders @ 1..) = self.driver.primary else {
            return Err(codes::INVALID_CONTEXT.into());
        };
        self.driver.primary.1 -= 1;
        if holders == 1 {
            self.destroy(handle)
        } else {
            Ok(())
        }
    }

    pub fn primary_reset(&mut self, device: i32) -> Result {
        device::check(device)?;
        if let (Some(handle), 1..) = self.driver.primary {
            self.destroy(handle)?;
            self.driver.contexts.all.insert(handle, Context::default());
        }
        self.driver.primary_flags = 0;
        Ok(())
    }

    pub fn primary_set_flags(&mut self, device: i32, flags: u32) -> Result {
        device::check(device).and(check_flags(flags))?;
        self.driver.primary_flags = flags;
        if let (Some(handle), 1..) = self.driver.primary {
            self.driver.contexts[handle].flags = flags;
        }
        Ok(())
    }

    pub fn primary_state(&mut self, device: i32, flags: u64, active: u64) -> Result {
        device::check(device)?;
        self.put(flags, self.driver.primary_flags)?;
        self.put(active, i32::from(self.driver.primary.1 > 0))
    }

    pub fn context_create(&mut self, out: u64, flags: u32, device: i32) -> Result {
        device::check(device).and(check_flags(flags))?;
        require(out != 0, "the pointer for a result is null")?;
        let context = self.driver.contexts.add(Context {
            flags,
            ..Context::default()
        });
        self.context_push(context)?;
        self.put(out, context)
    }

    pub fn context_create_limited(
        &mut self,
        out: u64,
        is_limited: bool,
        flags: u32,
        device: i32,
    ) -> Result {
        if is_limited {
            return Err(Failure::lacks("contexts with a part of the device"));
        }
        self.context_create(out, flags, device)
    }

    pub fn context_create_with(
        &mut self,
        out: u64,
        parameters: u64,
        flags: u32,
        device: i32,
    ) -> Result {
        let [_, affinities, graphics] = match parameters {
            0 => [0_u64; 3],
            _ => self.client.get(parameters)?,
        };
        self.context_create_limited(out, affinities as u32 != 0 || graphics != 0, flags, device)
    }

    pub fn context_destroy(&mut self, context: Handle) -> Result {
        require(context != 0, "the context is null")?;
        if self.driver.primary.0 == Some(self.any_context(context)?) {
            let reason = "the primary context is released, not destroyed";
            return Err(Failure::new(codes::INVALID_CONTEXT, reason));
        }
        if self.current() == Some(context) {
            self.context_pop(0)?;
        }
        self.destroy(context)
    }

    /// Frees all that the context holds.
    fn destroy(&mut self, context: Handle) -> Result {
        self.wait_for_context(context);
        let driver = &mut *self.driver;
        driver.contexts.remove(context)?;
        driver.events.all.retain(|_, own| own.context != context);
        driver.arrays.all.retain(|_, own| own.context != context);
        for (handle, _) in (driver.objects).extract_if(.., |_, own| own.context == context) {
            driver.machine.destroy_object(handle);
        }
        for stream in driver.streams.handles_where(|own| own.context == context) {
            driver.remove_stream(stream)?;
        }
        for module in driver
            .modules
            .handles_where(|own| own.context == Some(context))
        {
            self.unload(module)?;
        }
        self.release_all(|own| {
            own.context == context
                && !matches!(own.kind, MemoryKind::Pooled(_) | MemoryKind::Variable(_))
        })
    }

    pub fn context_push(&mut self, context: Handle) -> Result {
        require(context != 0, "the context is null")?;
        self.any_context(context)?;
        self.driver
            .current
            .entry(self.thread)
            .or_default()
            .push(context);
        Ok(())
    }

    pub fn context_pop(&mut self, out: u64) -> Result {
        let stack = self.driver.current.get_mut(&self.thread);
        let context = stack.and_then(Vec::pop).ok_or(codes::INVALID_CONTEXT)?;
        self.offer(out, context)
    }

    pub fn context_set(&mut self, context: Handle) -> Result {
        // The primary context can be made current while nobody holds it.
        if context != 0 && self.driver.primary.0 != Some(context) {
            self.any_context(context)?;
        }
        let stack = self.driver.current.entry(self.thread).or_default();
        stack.pop();
        stack.extend((context != 0).then_some(context));
        Ok(())
    }

    pub fn context_get(&mut self, out: u64) -> Result {
        self.put(out, self.current().unwrap_or(0))
    }

    /// Gives a value that is the same for every context.
    pub fn context_fact(&mut self, out: u64, context: Handle, value: u32) -> Result {
        self.any_context(context)?;
        self.put(out, value)
    }

    pub fn context_id(&mut self, context: Handle, out: u64) -> Result {
        self.put(out, self.any_context(context)?)
    }

    pub fn context_flags(&mut self, out: u64) -> Result {
        self.put(out, self.driver.contexts[self.any_context(0)?].flags)
    }

    pub fn context_set_flags(&mut self, flags: u32) -> Result {
        let context = self.context()?;
        check_flags(flags)?;
        self.driver.contexts[context].flags = flags;
        Ok(())
    }

    pub fn context_synchronize(&mut self, context: Handle) -> Result {
        self.wait_for_context(self.sound(context)?);
        Ok(())
    }

    pub fn context_limit(&mut self, out: u64, limit: u32) -> Result {
        let context = &self.driver.contexts[self.context()?];
        let first = LIMITS.get(limit as usize).ok_or_else(no_such_limit)?;
        self.put(out, *context.limits.get(&limit).unwrap_or(first))
    }

    pub fn context_set_limit(&mut self, limit: u32, value: u64) -> Result {
        let context = self.context()?;
        LIMITS.get(limit as usize).ok_or_else(no_such_limit)?;
        for (which, noun, own) in [
            (STACK_LIMIT, "stack", limits::GPU_STACK_BYTES),
            (HEAP_LIMIT, "heap", limits::HEAP_BYTES),
        ] {
            if limit == which && value > own {
                self.session.note(format!(
                    "the program asks for a {noun} of {value} bytes, but the simulator's stays at {own}"
                ));
            }
        }
        self.driver.contexts[context].limits.insert(limit, value);
        Ok(())
    }

    pub fn context_preference(&mut self, out: u64, which: Preference) -> Result {
        self.put(
            out,
            self.driver.contexts[self.context()?].preferences[which as usize],
        )
    }

    pub fn context_prefer(&mut self, which: Preference, value: u32) -> Result {
        let context = self.context()?;
        let last = match which {
            Preference::Cache => 3,
            Preference::Banks => 2,
        };
        require(value <= last, "there is no such configuration")?;
        self.driver.contexts[context].preferences[which as usize] = value;
        Ok(())
    }
}

fn no_such_limit() -> Failure {
    Failure::invalid("there is no such limit")
}
