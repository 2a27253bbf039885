//! The states of the search that have the same number of standing crates.

use super::distances::{INFINITE, SiteGraph};

/// The moment after a bomb.
#[derive(Clone, Copy)]
pub(super) struct State {
    pub(super) standing: u64,
    /// In ticks, from the start.
    pub(super) cost: i32,
    /// The cost plus the bound on what remains.
    pub(super) estimate: i32,
    /// The previous state's place in the search's trail.
    pub(super) parent: u32,
    pub(super) site: u16,
}

pub(super) struct Layer {
    pub(super) states: Vec<State>,
    /// The least estimate of a state that was left out for lack of room.
    pub(super) cut_off: i32,
}

impl Default for Layer {
    fn default() -> Self {
        Self { states: Vec::new(), cut_off: INFINITE }
    }
}

impl Layer {
    /// Drops the states that another makes needless, and then all but the `width` most promising.
    pub(super) fn trim(&mut self, graph: &SiteGraph, width: usize) {
        let states = &mut self.states;
        states.sort_unstable_by_key(|state| (state.standing, state.cost, state.site));
        let (mut kept, mut group) = (0, 0);
        for index in 0..states.len() {
            let state = states[index];
            if state.standing != states[group].standing {
                group = kept;
            }
            let walks = graph.closed(state.site.into());
            let is_as_good =
                |other: &State| other.cost + walks[usize::from(other.site)] <= state.cost;
            if kept == group || !states[group..kept].iter().any(is_as_good) {
                states[kept] = state;
                kept += 1;
            }
        }
        states.truncate(kept);
        if kept > width {
            let (_, first_cut, _) =
                states.select_nth_unstable_by_key(width, |it| (it.estimate, it.standing, it.site));
            self.cut_off = self.cut_off.min(first_cut.estimate);
            states.truncate(width);
        }
    }
}
