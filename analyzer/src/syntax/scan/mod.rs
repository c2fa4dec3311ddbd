//! What can be told about a file from its tokens alone, before syn sees any of it.

pub mod attributes;
pub mod cfg;
mod lexer;
pub mod limits;
pub mod split;
mod tokens;

pub use lexer::lex;
pub use tokens::{Kind, Tokens};
