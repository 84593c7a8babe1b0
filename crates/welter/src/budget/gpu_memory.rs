//! Counts the memory that the effects hold on the GPU.

use super::Limits;

/// The GPU memory in use, as one named line for each purpose. Each effect keeps its own lines up to date.
#[doc(alias = "VRAM")]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GpuMemory {
    lines: Vec<(&'static str, u64)>,
    /// The bytes of the copies of the cameras' depth, which effects read in place of a depth prepass. They are not
    /// part of [`total`](Self::total).
    pub prepass_bytes: u64,
}

impl GpuMemory {
    /// Sets how many bytes the line with this name holds now.
    pub fn set(&mut self, name: &'static str, bytes: u64) {
        match self.lines.binary_search_by_key(&name, |&(name, _)| name) {
            Ok(index) => self.lines[index].1 = bytes,
            Err(index) => self.lines.insert(index, (name, bytes)),
        }
    }

    /// The name and the bytes of each line that holds memory, sorted by name.
    pub fn lines(&self) -> impl Iterator<Item = (&'static str, u64)> {
        self.lines.iter().copied().filter(|&(_, bytes)| bytes > 0)
    }

    /// The sum of all lines, in bytes.
    pub fn total(&self) -> u64 {
        self.lines().map(|(_, bytes)| bytes).sum()
    }

    /// Whether the total is over a tier's budget.
    pub fn exceeds(&self, limits: &Limits) -> bool {
        self.total() > limits.gpu_bytes
    }
}
