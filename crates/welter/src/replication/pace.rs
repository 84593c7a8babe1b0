//! Keeps a client's clock with the server's, though updates come with jitter. It never goes back.

use crate::base::Tick;

/// The clocks are compared over this many seconds, by the update that came soonest.
const WINDOW: f32 = 1.0;
/// One tick in this many is doubled or left out while the clocks differ.
const SLEW: u32 = 8;
/// A client that is off by more than this many seconds jumps ahead, or waits.
const FAR: f32 = 1.0;

#[derive(Debug, Default)]
pub(super) struct Pace {
    /// The latest tick of the updates that have come since the last step.
    pub heard: Option<Tick>,
    /// The most ticks by which an update was ahead of the client in this window, and the steps of that so far.
    lead: Option<i64>,
    steps: u32,
    /// The ticks that the client has yet to gain, or to lose if negative.
    debt: i64,
}

impl Pace {
    /// Gives the tick that a step from `tick` is to end at.
    pub fn next(&mut self, tick: Tick, rate: f32) -> Tick {
        let far = (FAR * rate) as i64;
        let lead = self.heard.take().map(|heard| heard.wrapping_sub(tick + 1).cast_signed());
        if let Some(lead) = lead.filter(|&lead| lead > far) {
            *self = Self::default();
            return (tick + 1).saturating_add_signed(lead);
        }
        (self.lead, self.steps) = (self.lead.max(lead), self.steps + 1);
        if self.steps as f32 >= WINDOW * rate {
            self.debt = self.lead.take().map_or(self.debt, |lead| if lead.abs() > 1 { lead } else { 0 });
            self.steps = 0;
        }
        let change = if self.debt < -far || self.steps.is_multiple_of(SLEW) { self.debt.signum() } else { 0 };
        (self.debt, self.lead) = (self.debt - change, self.lead.map(|lead| lead - change));
        (tick + 1).saturating_add_signed(change)
    }
}
