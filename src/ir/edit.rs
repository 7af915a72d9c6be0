//! Changing edges.
