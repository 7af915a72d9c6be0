//! `spvasm-opt test`.

use super::input::Target;
use super::{Failure, Status};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: Target,
}

pub fn run(_args: Args) -> Status {
    Failure::new("`test` is not implemented").report(Status::Trouble)
}
