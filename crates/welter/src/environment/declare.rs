//! The macro that turns the list of systems into the environment, and into all that is done to each system alike.
//!
//! It is a macro, and not a list of trait objects, so that each system is a plain field: a coupling can borrow two at
//! once, and a snapshot or a checksum makes no indirect call.

/// Declares `Environment`, `Subsystem` and `POOL_COUNT` from a list of types that implement `System`.
macro_rules! declare_environment {
    (
        $(#[$environment_doc:meta])*
        pub struct Environment;
        $(
            $(#[$variant_doc:meta])*
            $variant:ident: $type:ty {
                tag: $tag:literal,
                new: $new:expr,
                $(#[$get_doc:meta])*
                get: $field:ident,
                $(#[$get_mut_doc:meta])*
                get_mut: $get_mut:ident,
            }
        )*
    ) => {
        use glam::DVec3;
        use serde::{Deserialize, Deserializer, Serialize, Serializer};
        use $crate::base::{Clock, Id, OriginShift, PoolUse, Result, Saveable, Scratch, clone_in_place};
        use $crate::environment::couplings::Couplings;
        use $crate::environment::settings::Settings;
        use $crate::geometry::{BoundingSphere, Parkable, SharedRooms};
        use $crate::math::{Checksum, SimdLevel};
        use $crate::system::{PoolArray, System};

        /// A part of game state that can be checked, sent and loaded by itself.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), type_path = "welter::environment::checksums")]
        #[non_exhaustive]
        pub enum Subsystem {
            /// The tick and its rate, the origin, the count of ids and the couplings. Every save has it.
            Clock,
            $($(#[$variant_doc])* $variant,)*
        }

        impl Subsystem {
            /// Every system, in the order in which they are declared.
            pub const ALL: &[Self] = &[Self::Clock, $(Self::$variant),*];

            /// The name of the system's section in a save.
            pub(crate) fn tag(self) -> &'static str {
                match self {
                    Self::Clock => "clock",
                    $(Self::$variant => $tag,)*
                }
            }
        }

        pub(super) const POOL_COUNT: usize = 0 $(+ <$type as System>::Pools::LENGTH)*;

        $(#[$environment_doc])*
        #[derive(Debug)]
        pub struct Environment {
            pub(super) clock: Clock,
            pub(super) ids_given: u64,
            pub(super) origin: DVec3,
            pub(super) simd: SimdLevel,
            pub(super) couplings: Couplings,
            $(pub(super) $field: $type,)*
            /// The ids that a step resumes.
            pub(super) resuming: Scratch<Vec<Id>>,
            /// The things that a step finds outside the zone.
            pub(super) outside: Scratch<Vec<BoundingSphere>>,
            pub(super) rooms: Scratch<SharedRooms>,
        }

        clone_in_place!(Environment { clock, ids_given, origin, simd, couplings, $($field,)* resuming, outside, rooms });

        impl Environment {
            $(
                $(#[$get_doc])*
                pub fn $field(&self) -> &$type {
                    self.lend_solids_to(Subsystem::$variant);
                    &self.$field
                }

                $(#[$get_mut_doc])*
                pub fn $get_mut(&mut self) -> &mut $type {
                    self.prepare_to_change(Subsystem::$variant);
                    &mut self.$field
                }
            )*

            /// An empty world at this clock's tick. The settings' own tick and rate are ignored.
            pub(super) fn starting_at(clock: Clock, settings: Settings) -> Self {
                Self {
                    clock,
                    ids_given: 0,
                    origin: DVec3::ZERO,
                    simd: settings.simd,
                    couplings: settings.couplings,
                    $($field: {
                        let new: fn(&Settings, Clock) -> $type = $new;
                        new(&settings, clock)
                    },)*
                    resuming: Scratch::default(),
                    outside: Scratch::default(),
                    rooms: Scratch::default(),
                }
            }

            pub(super) fn system_checksums(&self, clock: Checksum) -> [Checksum; Subsystem::ALL.len()] {
                [clock, $(Checksum::of(&self.$field)),*]
            }

            pub(super) fn system_pools(&self) -> [PoolUse; POOL_COUNT] {
                let (mut all, mut count) = ([PoolUse { setting: "", used: 0, capacity: 0, refused: 0 }; POOL_COUNT], 0);
                $(for pool in System::pools(&self.$field) {
                    all[count] = pool;
                    count += 1;
                })*
                all
            }

            /// Moves every system by `shift`, to the origin that the environment already has.
            pub(super) fn shift_systems(&mut self, shift: OriginShift) {
                $(System::shift_origin(&mut self.$field, shift, self.origin);)*
            }

            /// Brings every system to the clock that the environment already has.
            pub(super) fn advance_systems(&mut self) {
                $(System::advance_to(&mut self.$field, &self.clock);)*
            }

            /// The zone, and the systems whose things it can park.
            pub(super) fn parkable_systems(
                &mut self,
            ) -> (&mut Zone, impl Iterator<Item = (Subsystem, &mut dyn Parkable)>) {
                let systems = [$((Subsystem::$variant, declare_environment!(@parkable self.$field))),*];
                (&mut self.zone, systems.into_iter().filter_map(|(name, system)| Some((name, system?))))
            }

            /// Copies one system from another environment. The clock is not a system, and is left as it is.
            pub(super) fn copy_system(&mut self, system: Subsystem, from: &Self) {
                match system {
                    Subsystem::Clock => {}
                    $(Subsystem::$variant => self.$field.clone_from(&from.$field),)*
                }
            }

            /// Writes one system's record. `clock` is the record of [`Subsystem::Clock`].
            pub(super) fn serialize_record<S: Serializer>(
                &self,
                system: Subsystem,
                clock: impl Serialize,
                serializer: S,
            ) -> Result<S::Ok, S::Error> {
                match system {
                    Subsystem::Clock => clock.serialize(serializer),
                    $(Subsystem::$variant => Saveable::saved(&self.$field).serialize(serializer),)*
                }
            }

            /// Replaces one system with what a record holds. The outer error is for a record that cannot be decoded, and
            /// the inner for one that makes no sense. The clock is not a system, and is left as it is.
            pub(crate) fn deserialize_system<'de, D: Deserializer<'de>>(
                &mut self,
                system: Subsystem,
                deserializer: D,
            ) -> Result<Result<()>, D::Error> {
                Ok(match system {
                    Subsystem::Clock => Ok(()),
                    $(Subsystem::$variant => {
                        let saved = Deserialize::deserialize(deserializer)?;
                        <$type>::from_saved(saved, &self.clock, self.origin).map(|live| self.$field = live)
                    })*
                })
            }
        }
    };
    // The zone is lent out beside the systems that it parks, so it cannot also be borrowed as one of them.
    (@parkable $environment:ident.zone) => {
        None
    };
    (@parkable $environment:ident.$field:ident) => {
        System::as_parkable(&mut $environment.$field)
    };
}

pub(super) use declare_environment;
