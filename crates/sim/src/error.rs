//! Why a launch could not run. A bug in the kernel is not an error: it is a finding.

/// A reason to refuse a module or a launch.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The text is not valid PTX.
    #[error("line {line} of the PTX: {message}")]
    BrokenPtx { line: u32, message: String },
    /// Valid PTX that the simulator does not implement.
    #[error("line {line} of the PTX: the simulator does not implement {feature}")]
    Unsupported { line: u32, feature: String },
    /// The launch or the copy does not fit the module, the kernel or the allocation.
    #[error("{0}")]
    BadRequest(String),
    /// The host cannot give the memory.
    #[error("the simulator cannot allocate {bytes} bytes")]
    OutOfMemory { bytes: u64 },
}

impl Error {
    pub(crate) fn broken(line: u32, message: impl Into<String>) -> Self {
        let message = message.into();
        Self::BrokenPtx { line, message }
    }

    pub(crate) fn unsupported(line: u32, feature: impl Into<String>) -> Self {
        let feature = feature.into();
        Self::Unsupported { line, feature }
    }
}

pub(crate) type Result<T> = std::result::Result<T, Error>;
