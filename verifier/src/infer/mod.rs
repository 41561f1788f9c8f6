//! Inference.
use crate::Fault;
use crate::claim::{Claim, Problem};
use serde::{Deserialize, Serialize};
/// x
#[derive(Serialize, Deserialize)]
pub struct Inference;
pub fn infer(_: &Problem, _: &Claim) -> Result<Inference, Fault> {
    Ok(Inference)
}
