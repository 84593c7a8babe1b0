//! Teams, sets of them, and who is allied with whom.

use std::ops::BitOr;

use serde::{Deserialize, Serialize};

use crate::base::{Result, check_count};
use crate::math::{Checksum, Hashable};

/// A side whose members share what they see, numbered from 0 to 31.
#[doc(alias = "faction")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
pub struct Team(pub u8);

impl Team {
    /// How many teams there can be.
    pub const COUNT: usize = 32;

    pub(super) fn check(self) -> Result<()> {
        check_count("team", self.0.into(), 0..=Self::COUNT - 1)
    }
}

/// A set of teams.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
pub struct Teams(u32);

impl Teams {
    /// The set with no team in it.
    pub const NONE: Self = Self(0);

    /// Whether a team is in the set.
    pub fn contains(self, team: Team) -> bool {
        self.0 & Self::from(team).0 != 0
    }

    /// This set, less another.
    #[must_use]
    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// The teams in the set, in order.
    pub fn iter(self) -> impl Iterator<Item = Team> {
        let rests = std::iter::successors(Some(self.0), |rest| Some(rest & rest.wrapping_sub(1)));
        rests.take_while(|&rest| rest != 0).map(|rest| Team(rest.trailing_zeros() as u8))
    }
}

impl From<Team> for Teams {
    fn from(team: Team) -> Self {
        Self(1_u32.checked_shl(team.0.into()).unwrap_or(0))
    }
}

impl BitOr for Teams {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// Which teams share their sight. An alliance goes both ways, and does not pass on to an ally's allies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
pub struct Alliances([Teams; Team::COUNT]);

impl Alliances {
    /// Makes or breaks an alliance. A team is always its own ally.
    pub fn set(&mut self, a: Team, b: Team, allied: bool) -> Result<()> {
        a.check().and(b.check())?;
        for (one, other) in [(a, b), (b, a)] {
            let allies = &mut self.0[usize::from(one.0)];
            *allies = if allied { *allies | other.into() } else { allies.without(other.into()) };
        }
        Ok(())
    }

    /// The set of a team and its allies. For `None` it is empty.
    pub fn of(&self, team: Option<Team>) -> Teams {
        team.map_or(Teams::NONE, |team| {
            self.0.get(usize::from(team.0)).copied().unwrap_or_default() | team.into()
        })
    }
}

impl Hashable for Team {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(u32::from(self.0));
    }
}

impl Hashable for Teams {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(self.0);
    }
}

impl Hashable for Alliances {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(self.0);
    }
}
