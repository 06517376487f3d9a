//! The standard wants a function in every entry of a list, even for what a module does not do.

use cryptoki_sys::CK_RV;

use super::guard;
use crate::module::Module;

/// A function of this type that ignores its arguments and returns `CODE`.
pub trait Refusing<const CODE: CK_RV> {
    const FUNCTION: Self;
}

pub const fn refuse<const CODE: CK_RV, Function: Refusing<CODE>>() -> Option<Function> {
    Some(Function::FUNCTION)
}

/// Implements it for this many arguments, and for every smaller number.
macro_rules! refusing {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<const CODE: CK_RV, $first, $($rest),*> Refusing<CODE>
            for unsafe extern "C" fn($first, $($rest),*) -> CK_RV
        {
            const FUNCTION: Self = {
                extern "C" fn refusal<const CODE: CK_RV, $first, $($rest),*>(
                    _: $first, $(_: $rest),*
                ) -> CK_RV {
                    guard(|| Module::get().and(Err(CODE.into())))
                }
                refusal::<CODE, $first, $($rest),*>
            };
        }
        refusing!($($rest)*);
    };
}

refusing!(A B C D E F G H I J);
