//! The working memory of a step of buoyancy.

use super::batch::Batch;
use crate::base::Id;

#[derive(Debug, Default)]
pub(super) struct StepBuffers {
    pub batches: Vec<Batch>,
    /// The batches that have a body to visit.
    pub busy: Vec<usize>,
    /// The bodies that the step has looked at, in id order.
    pub visited: Vec<Id>,
    pub woken: Vec<Id>,
    /// The bodies that may leave a wake in this step.
    pub vessels: Vec<Id>,
    /// Each body that is in a compartment's water, after that compartment. They are sorted.
    pub displaced: Vec<[Id; 2]>,
    /// Each event's body, with its batch and its place there.
    pub event_order: Vec<(Id, usize, usize)>,
    /// The rows of the bodies that are in water. It is filled only in a step that parks a body.
    pub wet: Vec<usize>,
}
