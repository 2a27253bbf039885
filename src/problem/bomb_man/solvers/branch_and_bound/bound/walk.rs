//! Reads the cheapest relaxed walk back out of the bound.

use super::Bound;
use crate::problem::bomb_man::solvers::branch_and_bound::memories::unpack;
use crate::problem::bomb_man::solvers::layout::subsets;

/// The bombs of a relaxed walk: each site, and the crates that it is credited with.
pub(crate) type Walk = Vec<(usize, u64)>;

impl Bound<'_> {
    /// The relaxed walk whose cost [`Self::fill`] has returned.
    pub(crate) fn cheapest_walk(&self) -> Walk {
        let mut walk = Walk::new();
        let (mut site, mut remembered, mut credits) =
            (self.graph.start(), 0, self.graph.crate_count);
        while credits > 0
            && let Some((next, memory, credited)) = self.best_bomb(site, remembered, credits)
        {
            walk.push((next, unpack(credited, self.graph.blast[next])));
            (site, remembered) = (next, memory);
            credits -= credited.count_ones() as usize;
        }
        walk
    }

    /// The next site of the cheapest walk, with its packed memory and credited crates.
    fn best_bomb(
        &self,
        site: usize,
        remembered: usize,
        credits: usize,
    ) -> Option<(usize, usize, usize)> {
        let cost_from = |site, remembered, credits| {
            self.departures
                [credits * self.layer_size + self.legs.departures(site).start + remembered]
        };
        let wanted = cost_from(site, remembered, credits);
        self.legs.from(site).iter().find_map(|leg| {
            let next = self.legs.site_of_arrival(leg.best_arrival as usize);
            if leg.cost + self.before_bomb(credits)[next] > wanted {
                return None;
            }
            let link = self
                .legs
                .links(leg)
                .iter()
                .rfind(|link| remembered & !link.departure as usize == 0)?;
            let index = link.arrival as usize - self.legs.arrivals(next).start;
            let size = self.legs.departures(next).len();
            let (allowed, memory) = (index / size + 1, index % size);
            subsets(allowed as u64).map(|credited| credited as usize).find_map(|credited| {
                let left = credits.checked_sub(credited.count_ones() as usize)?;
                let cost =
                    leg.cost + self.bomb_costs[next][credited] + cost_from(next, memory, left);
                (credited != 0 && cost == wanted).then_some((next, memory, credited))
            })
        })
    }
}
