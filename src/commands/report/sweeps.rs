//! Finds the workloads that are steps of `--sweep-size` or `--sweep-targets`.
//!
//! The CSV has no column for this, but a generated workload is named for its shape, as in
//! `noise 20x20 8 crates`. Workloads whose names differ only in one such part are a sweep.

use crate::commands::compare::WorkloadTimings;
use crate::support::order::Order;

pub(super) struct Sweep<'a> {
    /// What the workloads' names have in common.
    pub(super) name: String,
    /// What is swept: `cells`, `crates`, `diamonds`, or a generator's `size`.
    pub(super) quantity: String,
    /// Each workload with its value of that quantity, in rising order.
    pub(super) steps: Vec<(u64, &'a WorkloadTimings)>,
}

impl Sweep<'_> {
    pub(super) fn has(&self, workload: &WorkloadTimings) -> bool {
        self.steps.iter().any(|(_, step)| step.name == workload.name)
    }
}

/// A workload's name, taken apart at one swept quantity.
struct Step {
    rest: String,
    quantity: String,
    value: u64,
}

pub(super) fn sweeps<'a>(workloads: &[&'a WorkloadTimings]) -> Vec<Sweep<'a>> {
    let mut sweeps: Vec<Sweep> = Vec::new();
    for parse in [size_step, targets_step, generator_step] {
        for &workload in workloads {
            let words: Vec<&str> = workload.name.split(' ').collect();
            let Some(Step { rest, quantity, value }) = parse(&words) else { continue };
            match sweeps.iter_mut().find(|it| it.name == rest && it.quantity == quantity) {
                Some(sweep) => sweep.steps.push((value, workload)),
                None => sweeps.push(Sweep { name: rest, quantity, steps: vec![(value, workload)] }),
            }
        }
    }
    sweeps.retain(|sweep| sweep.steps.len() > 1);
    sweeps.iter_mut().for_each(|sweep| sweep.steps.order_by_key(|&(value, _)| value));
    sweeps
}

/// `WxH`, which directly follows the family.
fn size_step(words: &[&str]) -> Option<Step> {
    let (width, height) = words.get(1)?.split_once('x')?;
    let value = width.parse::<u64>().ok()?.checked_mul(height.parse().ok()?)?;
    let rest = [&words[..1], &words[2..]].concat().join(" ");
    Some(Step { rest, quantity: "cells".into(), value })
}

/// A number with a noun, which follows the family or the size.
fn targets_step(words: &[&str]) -> Option<Step> {
    (1..=2).find_map(|at| {
        let value = words.get(at)?.parse().ok()?;
        let noun = words.get(at + 1)?;
        let rest = [&words[..at], &words[at + 2..]].concat().join(" ");
        Some(Step { rest, quantity: format!("{}s", noun.trim_end_matches('s')), value })
    })
}

/// `generator size 100`, which is the workload of a user's generator.
fn generator_step(words: &[&str]) -> Option<Step> {
    let [name, "size", value] = words else { return None };
    Some(Step { rest: (*name).to_owned(), quantity: "size".into(), value: value.parse().ok()? })
}
