//! A driver's error code as an error with its name and a next step.

use cust::error::CudaResult;
use cust::sys::CUresult;

use super::driver;
use crate::{Error, Result};

const USE_THE_SIMULATOR: &str = "or use the simulator, with `--device sim` or WARPLAB_DEVICE=sim";

/// Explains a failed driver call. `doing` completes "cannot ...".
pub(super) trait Explain<T> {
    fn or_explain(self, doing: &str) -> Result<T>;
}

impl<T> Explain<T> for CudaResult<T> {
    fn or_explain(self, doing: &str) -> Result<T> {
        self.map_err(|_| last_failure(doing))
    }
}

impl Explain<()> for CUresult {
    fn or_explain(self, doing: &str) -> Result {
        match self {
            CUresult::CUDA_SUCCESS => Ok(()),
            _ => Err(last_failure(doing)),
        }
    }
}

pub(super) fn no_driver(cause: &str) -> Error {
    Error::Unavailable(format!(
        "no NVIDIA driver was found ({cause}): install one, {USE_THE_SIMULATOR}"
    ))
}

fn last_failure(doing: &str) -> Error {
    let code = driver::take_last_error();
    classify(
        code,
        doing,
        &driver::describe(code),
        &driver::take_jit_log(),
    )
}

fn classify(code: u32, doing: &str, name: &str, jit_log: &str) -> Error {
    let (kind, step): (fn(String) -> Error, &str) = match code {
        // A stray or misaligned address, a timeout, an assertion, a stack overflow or a trap.
        700 | 702 | 710 | 714..=719 => return Error::Fault(name.to_owned()),
        2 => (
            Error::BadInput,
            "use a smaller size, or free the GPU's memory",
        ),
        200 | 218 => (
            Error::BadInput,
            "mend the PTX at the line that the log names",
        ),
        1 | 701 => (Error::BadInput, "use a smaller block or less shared memory"),
        209 => (Error::Unavailable, "compile the PTX for this card"),
        221 | 222 => (
            Error::Unavailable,
            "update the driver: PTX 8.2 needs 535 or later",
        ),
        34 | 35 | 500 | 803 | 804 => (
            Error::Unavailable,
            "update or reinstall the driver, and reboot",
        ),
        100 | 101 => (
            Error::Unavailable,
            "check `nvidia-smi` and CUDA_VISIBLE_DEVICES",
        ),
        _ => (
            Error::Unavailable,
            "check `nvidia-smi` and `warplab doctor`",
        ),
    };
    let log = match jit_log.trim() {
        "" => String::new(),
        log => format!("\nThe driver's compiler said:\n{log}"),
    };
    kind(format!(
        "cannot {doing}: {name}. Next: {step}; {USE_THE_SIMULATOR}{log}"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_keeps_its_name_its_log_and_a_next_step() {
        let name = "CUDA_ERROR_UNSUPPORTED_PTX_VERSION";
        let error = classify(222, "load a.ptx", name, "Unsupported .version 9.9");
        let Error::Unavailable(message) = error else {
            panic!("{error}");
        };
        for words in [name, "update the driver", "Unsupported .version 9.9"] {
            assert!(message.contains(words), "{message}");
        }
        assert!(matches!(classify(700, "wait", "", ""), Error::Fault(_)));
        assert!(matches!(
            classify(9_999, "wait", "", ""),
            Error::Unavailable(_)
        ));
    }
}
