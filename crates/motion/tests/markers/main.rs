//! From markers to motion, against known truth.

mod filter;
