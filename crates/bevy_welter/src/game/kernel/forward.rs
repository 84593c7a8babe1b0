//! Gives a component the constructors and builders of the core's type that it wraps.

/// This goes in the `impl` of a newtype that has the name of the type in `welter`.
macro_rules! forward {
    ($type:ident:) => {};
    ($type:ident: const fn $name:ident $args:tt; $($rest:tt)*) => {
        forward!(@one $type [const] $name $args);
        forward!($type: $($rest)*);
    };
    ($type:ident: fn $name:ident $args:tt; $($rest:tt)*) => {
        forward!(@one $type [] $name $args);
        forward!($type: $($rest)*);
    };
    (@one $type:ident [$($const:tt)?] $name:ident (self, $($arg:ident: $kind:ty),*)) => {
        #[doc = concat!("See [`welter::", stringify!($type), "::", stringify!($name), "`].")]
        #[must_use]
        pub $($const)? fn $name(self, $($arg: $kind),*) -> Self {
            Self(self.0.$name($($arg),*))
        }
    };
    (@one $type:ident [$($const:tt)?] $name:ident ($($arg:ident: $kind:ty),*)) => {
        #[doc = concat!("See [`welter::", stringify!($type), "::", stringify!($name), "`].")]
        pub $($const)? fn $name($($arg: $kind),*) -> Self {
            Self(welter::$type::$name($($arg),*))
        }
    };
}

pub(crate) use forward;
