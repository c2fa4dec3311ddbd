pub mod appends;
pub mod exposed;
pub mod optional;
pub mod sorts;
