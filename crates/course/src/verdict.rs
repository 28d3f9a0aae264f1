//! What grading found.

use serde::{Deserialize, Serialize};
use warplab_runtime::grading::{Cost, REQUIREMENT};
use warplab_runtime::{DeviceKind, Outcome};

use crate::Exercise;

/// The grade of one answer.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Verdict {
    /// The exercise's name.
    pub exercise: String,
    /// Whether the answer passed at every size.
    pub passed: bool,
    /// A finding's kind, or `missing`, `compile`, `refused`, `wrong-result`, `too-slow`,
    /// `requirement`, `crash`, `time-limit`, `unsupported` or `gpu-fault`.
    pub reason: Option<String>,
    /// Why it failed, as plain text.
    pub message: String,
    /// Where it ran, if it got that far.
    pub device: Option<DeviceKind>,
    /// The size that failed, or else the last.
    pub size: Option<String>,
    /// What repeats the inputs and the order of the threads: the seed that failed, or else the
    /// grading's.
    pub seed: Option<u64>,
    /// What the exercise limits, at that size.
    pub costs: Vec<Cost>,
    /// The compilers' warnings, and the simulator's.
    pub warnings: String,
    /// The start of what the host code and the kernels printed, at that size.
    pub printed: String,
    /// The launches at that size.
    #[serde(skip)]
    pub launches: Vec<Outcome>,
}

impl Verdict {
    /// Whether the result is right, though the answer may cost too much or miss a requirement.
    pub fn has_right_result(&self) -> bool {
        matches!(
            self.reason.as_deref(),
            None | Some("too-slow" | REQUIREMENT)
        )
    }

    /// The verdict on an answer that could not be run.
    pub fn failed(exercise: &Exercise, reason: &str, message: String) -> Self {
        Self {
            exercise: exercise.name().to_owned(),
            reason: Some(reason.to_owned()),
            message,
            ..Self::default()
        }
    }
}
