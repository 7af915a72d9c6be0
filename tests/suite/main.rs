//! Tests of the library and of the real binary, as one program so that it is linked once.
//!
//! The ignored tests need SPIRV-Tools, glslang or a Vulkan driver; `.ci/run` installs those and runs them.

mod support;

mod check;
mod convert;
mod corpus;
mod diff;
mod driver;
mod edits;
mod golden;
mod graphs;
mod interpret;
mod library;
mod link;
mod optimize;
mod passes;
mod porting;
mod properties;
mod reduce;
mod symlinks;
mod tools;
mod view;
