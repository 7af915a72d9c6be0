//! `spvasm-opt check`.

use super::input::Target;
use super::{Failure, Status};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: Target,
}

pub fn run(_args: Args) -> Status {
    Failure::new("`check` is not implemented").report(Status::Trouble)
}
