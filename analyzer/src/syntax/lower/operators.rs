//! Binary operators.

use syn::BinOp;

use crate::syntax::{BinaryOp, Order};

/// `None` for a compound assignment.
pub fn kind(op: &BinOp) -> Option<BinaryOp> {
    use BinOp::*;
    Some(match op {
        And(_) => BinaryOp::And,
        Or(_) => BinaryOp::Or,
        Eq(_) => BinaryOp::Eq,
        Ne(_) => BinaryOp::Ne,
        Lt(_) => BinaryOp::Order(Order::Less),
        Le(_) => BinaryOp::Order(Order::AtMost),
        Gt(_) => BinaryOp::Order(Order::Greater),
        Ge(_) => BinaryOp::Order(Order::AtLeast),
        Add(_) | Sub(_) | Mul(_) | Div(_) | Rem(_) | BitXor(_) | BitAnd(_) | BitOr(_) | Shl(_)
        | Shr(_) => BinaryOp::Arithmetic,
        _ => return None,
    })
}

/// The method that an arithmetic operator stands for.
pub fn method(op: &BinOp) -> Option<&'static str> {
    use BinOp::*;
    Some(match op {
        Add(_) => "add",
        AddAssign(_) => "add_assign",
        Sub(_) => "sub",
        SubAssign(_) => "sub_assign",
        Mul(_) => "mul",
        MulAssign(_) => "mul_assign",
        Div(_) => "div",
        DivAssign(_) => "div_assign",
        Rem(_) => "rem",
        RemAssign(_) => "rem_assign",
        BitXor(_) => "bitxor",
        BitXorAssign(_) => "bitxor_assign",
        BitAnd(_) => "bitand",
        BitAndAssign(_) => "bitand_assign",
        BitOr(_) => "bitor",
        BitOrAssign(_) => "bitor_assign",
        Shl(_) => "shl",
        ShlAssign(_) => "shl_assign",
        Shr(_) => "shr",
        ShrAssign(_) => "shr_assign",
        _ => return None,
    })
}
