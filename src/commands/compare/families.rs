//! Figures that are kept for each family of cases.

use serde::Serialize;

/// A user's own `family` column may hold anything, so further names are counted together.
const MAX_FAMILIES: usize = 64;
const OTHER_FAMILIES: &str = "(others)";

#[derive(Serialize)]
pub(crate) struct FamilyEntry<T> {
    pub(crate) problem: String,
    /// Empty for the cases that have none.
    pub(crate) family: String,
    #[serde(flatten)]
    pub(crate) figures: T,
}

/// The families are in the order in which they were first seen.
#[derive(Default)]
pub(crate) struct ByFamily<T>(Vec<FamilyEntry<T>>);

impl<T: Default> ByFamily<T> {
    pub(crate) fn entry(&mut self, problem: &str, family: &str) -> &mut T {
        let is_full = self.0.len() >= MAX_FAMILIES;
        let place = self.0.iter().position(|it| it.family == family && it.problem == problem);
        let place = place.unwrap_or(self.0.len().min(MAX_FAMILIES));
        if place == self.0.len() {
            self.0.push(FamilyEntry {
                problem: if is_full { "" } else { problem }.to_owned(),
                family: if is_full { OTHER_FAMILIES } else { family }.to_owned(),
                figures: T::default(),
            });
        }
        &mut self.0[place].figures
    }

    pub(crate) fn get(&self, family: &str) -> Option<&T> {
        self.0.iter().find(|it| it.family == family).map(|it| &it.figures)
    }

    /// All entries, or none if no case has a family.
    pub(crate) fn entries(&self) -> &[FamilyEntry<T>] {
        if self.0.iter().all(|it| it.family.is_empty()) { &[] } else { &self.0 }
    }

    /// Every entry, also if it only stands for the cases without a family.
    pub(crate) fn iter(&self) -> impl Iterator<Item = &FamilyEntry<T>> {
        self.0.iter()
    }
}

impl<T: Default + Serialize> Serialize for ByFamily<T> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.entries().serialize(serializer)
    }
}

/// What a table calls `family`.
pub(crate) fn family_label(family: &str) -> &str {
    if family.is_empty() { "(none)" } else { family }
}
